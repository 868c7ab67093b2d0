"""What things cost, in bits. Every learner of rules reads this one table.

A feature value costs log2 of the number of values that the data contrasts, and a segment log2 of
the number of segments. The entries here add to those or replace them, so that what phonologists
often write is short. Read one as `code_lengths.NAME`, so that an experiment can change it. Before
adding one, check that `benchmarks/accuracy.py` or the printed grammars are worse without it.
"""

# Classes

# The vowels, the consonants or the word edge. No feature value costs less.
MAJOR_CLASS = 2.5
# [], which would otherwise be free, and be written where a major class is meant.
ANY_SEGMENT = 3.5
# Off a value of sonorant, so that obstruents beat classes that have the same members by chance.
SONORANT_DISCOUNT = 1.5
# For naming a segment, on top of saying which.
NAMING = 1.5
# For saying that a syllable is heavy, or open, and the like.
SYLLABLE_VALUE = 2.5
# For a list, and for a negation.
MARK = 2.0

# Contexts

# For a place in the window, times its distance.
STEP = 1.0
# For a place on a tier. One that is not the vowels or the consonants must also be described.
TIER = 3.5
# For a syllabifier that differs in one respect from what the words alone suggest.
SYLLABIFICATION = 8.0
# For asking whether a + is adjacent.
BOUNDARY = 5.0
# For each tier after the first, and for each place that is read in both the input and the output.
FURTHER_CONTEXT = 4.0
# For reading the output at all.
ITERATION = 1.0
# For comparing two places, on top of the features compared.
AGREEMENT = 5.0

# Changes

# For inserting or deleting.
INSERTION_OR_DELETION = 4.0
# For each segment that a change of several keeps, moves or doubles.
KEPT_SEGMENT = 2.0
# Off a change that copies, since assimilation is the commonest kind of process.
ASSIMILATION_DISCOUNT = 1.5
# For a variable that can have only one value, which makes a rule look like an assimilation.
SHAM_ASSIMILATION = 4.0
# The most of a feature's cost that is waived, as it goes with another of the same change.
CORRELATED_SHARE = 0.7
# For all the features that tell segments apart, as in gemination and echo vowels.
IDENTITY = 7.0
# For each feature in which a named result differs from its targets, on average.
DISTANCE = 1.5
# For each segment of a target that the change has no result for, and for all of them at most.
LACKING_RESULT, MOST_LACKING = 0.8, 7.0

# Rules

RULE = 4.0
# Bits past this length count for a share more: one long rule is less likely than two short ones.
USUAL_RULE, LONG_RULE_SHARE = 32.0, 0.6
# Among parallel rules, for a tier that lies against their direction, which makes the machine guess.
AGAINST_DIRECTION = 25.0

# Rules in paradigms, on top of all that

# For a place on a tier, or at a +.
SPECIAL_PLACE = 1.5
# For a tier of heavy syllables, or a small one that is not the only context.
UNUSUAL_TIER = 8.0
# Off the word edge, and off {#, C} on the right, since most neutralization is in codas.
EDGE_DISCOUNT, CODA_DISCOUNT = 1.0, 2.5
# For each step, up to two, to a minor class that has nothing to do with the change.
UNRELATED_CLASS = 1.5
# For such a class if it only leaves a few out, and for changing vowels and consonants alike.
LOOSE_CLASS = 2.0
# For a rule that is two in disguise, such as one that deletes vowels and consonants alike.
TWO_PROCESSES = 16.0
# For inserting a consonant that is no glide and no glottal.
UNUSUAL_INSERTION = 8.0
# For asking that no segment of a small tier stand on one side.
ABSENCE = 8.0
# For naming a diacritic. At more, rules would ask for whatever it happens to stand between.
DIACRITIC = 0.0
# For comparing two segments in less than all their features.
PARTIAL_AGREEMENT = 4.0

# Rules of stress

STRESS_RULE = 6.0
# For naming a kind of syllable, times the number of distinctions that tell more about stress.
FURTHER_DISTINCTION = 0.5
# For each σ of a context, for saying that it is stressed or not, and for #.
SYLLABLE, STRESS_VALUE, WORD_EDGE = 2.0, 1.5, 1.0
# Off a stress that is read from the output, since words may be longer than any that are known.
RHYTHM_DISCOUNT = 0.25
# For the parentheses round a σ, for a star, and for each further σ under the star.
OPTIONAL_SYLLABLE, STAR, STARRED_SYLLABLE = 0.75, 3.25, 0.75

# Data that the rules miss

# For a site, on top of saying which, since its outcome must be named too.
WRONG_SITE = 1.0
# For a word; and for each segment inserted or deleted in it, other edits being in proportion.
WRONG_WORD, WRONG_SEGMENT = 25.0, 14.0
# For a stress that is missing or misplaced, at most.
WRONG_STRESS = 10.0

# Underlying forms

# The share of a segment's cost that it has in a morpheme, where phonotactics narrows the choice.
# At the full cost, rules would pay by saving the lexicon segments that are merely common.
LEXICAL_SHARE = 0.7
# The segments' worth that it costs to have a run of consonants or vowels such as no word has.
UNHEARD_CLUSTER = 1.0
# For each halving of the share of an affix's words that have its consonants as they are stored.
UNHEARD_AFFIX = 4.0
# For an affix that sets off rules of its own.
TRIGGER = 8.0
# For each different segment that a lexicon has. It only tells apart grammars of nearly one length.
STORED_SEGMENT = 1.0
# For each stress that a morpheme has. At more, rules that only fit take over from lexical accent.
LEXICAL_STRESS = 1.0
# For each long or nasal vowel that a morpheme has, which says nearly as much as a further segment.
MARKED_VOWEL = 3.0
# For ending in a consonant and a glide, which cannot be said alone: /mw/ is rather /mu/.
FINAL_GLIDE = 4.0
# For each feature, up to two for a segment, that rules change in a stem that stands alone.
CHANGED_IN_FREE_FORM = 1.0
# For a rule that looks past its neighbours to change one stem, which is bare or is picked by name.
LONE_STEM = 15.0
# Trifles, which break ties. Each feature that rules change in another word costs one, so that the
# most faithful forms win. So does a form that never surfaces whole.
CHANGED_FEATURE, ABSTRACT_FORM = 0.1, 0.1

# What is listed

# For a further form of an affix, and for a rule that only some stems take.
LISTED_FORM, MINOR_RULE = 18.0, 24.0
# Off a list, for each rule that it spares and that was aimed at its affix.
AIMED_RULE = 8.0
# For choosing a form by the number of the stem's syllables, on top of that number.
SYLLABLE_COUNT = 5.0
# More for a list where a segment of the stem, which a rule deletes elsewhere, would do as well.
LATENT_SEGMENT = 30.0
# For having classes at all, which say nothing of a new stem where a rule would.
CLASSES = 12.0
