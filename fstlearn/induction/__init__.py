"""What every learner of rules is made of. Learners differ only in their strategy.

marked_pairs     pairs as rules see them: with syllables, and with stress and tone as features
syllabification  the onsets, diphthongs and weights that some pairs call for
strata           the pairs that assign stress, parted into those of stress and those of segments
positions        positions in syllables as labels, and their classes
inventory        symbols as labels, and sets of labels as integers, with their features
drafts           `Place`, `Condition`, `Change` and `Draft`: a rule as learners hold it
effects          what a change writes for every target and source
code_lengths     the one table of what things cost, in bits
catalogue        the natural classes, each by its cheapest description
pricing          `RuleCode`: the length of a change, a context or a whole draft
notation         a draft as a `Rule`
sites            aligned pairs, and what each site reads, writes and sees, in NumPy
proposals        the changes that some edits suggest
findings         orderings and derivations, as results show them
budget           counted work, the clock, Ctrl-C and the progress bar
ordered/         the search for ordered rules, in Numba
stress/          the search for rules of stress, which come before or after those of segments

A learner of parallel rules works on `Sites`, as learners/tree does. A learner of ordered rules
gives its words to `ordered.search`, as learners/cascade and lexicon/search do.
Both end with drafts.

A change of several segments is a `Change` that reads more than one. The rest of its target is the
classes at offsets 1 and 2, so the searches for contexts need not know. It is proposed in
`proposals`, tabulated in `effects`, written by `notation`, and applied by `ordered.kernels`.

A condition that is no segment's class is a `Place` with labels of its own, as the boundary and a
position in a syllable are. Those labels go in `inventory`, their classes in `catalogue`, and the
place in `drafts`, where every learner finds it. `Sites` and `ordered.kernels` each then work out
the label that it holds, and `notation` writes it. A learner has syllables if its inventory is that
of `MarkedPairs`, whose `system` then writes outputs as the data does.

A weight stands beside a draft and not in it, so that drafts stay keys for whatever is remembered.
"""
