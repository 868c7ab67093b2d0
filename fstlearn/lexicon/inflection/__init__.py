"""Inflection: from a lemma and its tags to its form, in any spelling.

Each attested form is taken apart into operations on its lemma: affixes, infixes, copies and changes
of the stem, as in realizational morphology (Stump 2001). Each set of tags has a menu of such
exponences. Weighted rules choose among them by the lemma's shape and, for a known lemma, by what
its other forms imply. The weights are fitted by the weighted learner's core.

Every attested form is given back. Nothing is guaranteed of the others. Rules are found in a sample
of the words, so past its size time and memory grow only with reading the rest.

respelling            words as they are inflected: Hangul apart, a doubled lemma as a mark
operations, parsing   what can be done to a lemma; what was done in each word
speller, proportions  the affixes that some tags could have, whether or not they are attested
menus                 those, and the changes inside the lemma
frames, chooser       the choice by the lemma's shape, which `lessons` teaches
sounds, priors        the natural classes of letters; which conditions start with the most weight
phonotactics          what an unusual run of letters takes off a form's score
analogy               the choice by the lemma's other forms
keys, weights         numbering the rules, and fitting their weights
morphology, trust     those together; how they fare on held-out words
machines, cascade     the same as OpenFst machines, made of `stages` and `operation_machines`
inflector, summary    the result, and how it prints in the terms of `wording`
records               what is saved
"""
