"""The search for a short list of ordered rules. It loads Numba, so import it late.

kernels, tables   drafts as arrays, applied to many words and scored by compiled loops
restrictions      which grammars may be tried: their notation, their length, and trusted rules
trusted           the user's own rules, as machines that the search can apply
scoring           description length. A learner subclasses `Scorer` to supply its words
residue           the edits that rules leave undone, and the changes that promise most
literals          the simple conditions, of which `contexts` finds a conjunction for a change
plain             rules that have no classes or contexts, to and from drafts
replacements      a compiled beam that finds a whole run of those
revisions         small edits to a rule, or to the order of rules
moves             adding a rule to a grammar, and polishing one
search            `GrammarSearch`: growing grammars, and taking them apart to grow again
narrowing         naming the segment or the class to which a rule is seen to keep
orderings         the orderings that matter, each with a word that shows it
"""
