"""Ordered rules from pairs: sound laws, chain shifts and opacity.

The best cascade is the shortest: the bits that it takes to write its rules, and the pairs that
they miss. The task is forward reconstruction, as in Naik et al. 2025 (PBEBench). The search is the
paradigm solver's, `induction.ordered`, with the inputs given. Each new rule is tried at every
position, which is how opaque orders are found.

The search is heuristic: it is deterministic, and the exceptions listed are exactly the pairs that
the compiled rules miss, but a shorter cascade may exist. Its cost is capped by a count of work.
Large data is searched on samples.

learner    the search, in rounds over samples
scorer     the pairs, and what rules cost on them
strategy   the attempts that pairs allow, besides the common ones
gradual    growing a long cascade, for words that have changed throughout
result     the grammar, with its evidence
"""
