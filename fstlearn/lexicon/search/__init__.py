"""What the "rules" learner adds to the search for ordered rules in `induction.ordered`: morphemes.

allomorphs     a morpheme's shapes, and the candidate underlying forms made from them
corpus         the words, and the pools in which candidates are tried on them
segmentation   first lexicons, before any rule is known
strategy       regrowing a grammar from other underlying forms
explaining     the orderings that matter, and rival analyses
"""
