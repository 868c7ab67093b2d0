"""What the "rules" learner adds to the search for ordered rules in `induction.ordered`: morphemes.

problem        the words as rules see them, with the forms and rules that the user has fixed
regular_stress the rules of stress, found first if the words' shapes foretell it
unheard        archiphonemes and unstressed vowels, which only a lexicon has
allomorphs     a morpheme's shapes, and the candidate underlying forms made from them
gaps           the cells that a stem lacks, and the shapes that it may have in them
corpus         the words, and the pools in which candidates are tried on them
segmentation   first lexicons, before any rule is known
nearest        when a change may lead to the nearest segment
naturalness    the code in which rules like those of real languages are short
strategy       regrowing a grammar from other underlying forms
walk           a random walk among grammars, whose `steps` include `inversions` of rules
preferences    which of the grammars that derive the same words is the most natural
consensus      which of those of nearly the same length to trust with the gaps
listing        affixes with several listed forms, which `allomorphy` finds
triggers       affixes that set off rules of their own, through a diacritic
patches        rules that are longer than a list of the few stems that they change
neutralized    stems that their own words leave open, which follow the other stems
fitting        a grammar carried over to more words, or to all but some that are held out
explaining     the orderings that matter, and rival analyses
"""
