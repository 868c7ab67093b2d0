"""Every limit past which a job is refused, or stops short. The manual states them.

Read one as `limits.NAME`, so that a test can lower it. Numbers that only tune a search or a
printout stay beside the code that they tune.
"""

# Files and words

FILE_BYTES = 1 << 30
WORD_SEGMENTS = 10_000

# Machines

OUTPUTS = 100_000
OUTPUT_PREFIXES = 2_000_000
LOOKUP_NODES = 1 << 24
EXPLORED_ARCS = 5_000_000
DECISION_STEPS = 50_000_000
COMPOSED_ARCS = 200_000_000
CASCADE_ARCS = 5_000_000
# In the machine of one word's underlying forms, at any stage of ordered rules: for any word, and
# more for each of its segments.
INVERTED_STATES = 10_000
INVERTED_STATES_PER_SEGMENT = 2000
SPELT_ARCS = 20_000_000
CHARACTERS = 100_000
CHARACTER_PATHS = 10_000_000
# Limits on the arcs that read nothing in the middle of a character.
SILENT_PATHS = 1_000_000
SILENTLY_WRITTEN_BYTES = 1000
EXPECTED_K = 1000
COMPARED_TIES = 1000
FLAGLESS_ARCS = 20_000_000
# The least and the most letters with marks that get symbols for foma, and the arcs they may add.
CLUSTERS = 500, 10_000
CLUSTER_ARCS = 500_000

# Rules

CLASS_NESTING = 50
VARIABLE_ASSIGNMENTS = 4096
DERIVATIONS = 20_000
DETERMINISTIC_BLOCK_ARCS = 3_000_000
BIMACHINE_ARCS = 1_000_000
# Limits on a text machine for rules that declare no segments.
HELD_STRINGS = 2_000
CHANGED_LETTERS = 12_000
ANY_SEGMENT_ARCS = 1_500_000

# Pictures

DRAWN_ARCS = 200_000
DRAWN_STATES = 250
# Graphviz is quick on a tree, but an arc beyond one may cross every column of states, and then
# layout takes minutes. This limits the number of such arcs times the number of states.
DRAWN_TANGLE = 5000
PLOT_PANELS = 150

# Feature hierarchies

TIED_SEGMENT_SETS = 100_000
# A residue of n segments has about n log n digits.
INVENTORY_SEGMENTS = 4_000
# Trees are walked recursively, and can be no deeper than they have segments or features.
HIERARCHY_DEPTH = 120

# The provable learners

# Beyond these, and a few steps for each arc, the sample is being memorized rather than learned.
MERGING_STEPS = 100_000_000
MERGED_ARCS = 500_000
RED_TABLE_CELLS = 50_000_000
STRUCTURE_ARCS = 500_000
SEARCHED_K = 32

# Ordered rules from pairs

# The beam over replacements has ten bits for a label.
CASCADE_SEGMENTS = 1_000
CASCADE_WORD_SEGMENTS = 200

# Weighted rules

WEIGHTED_ARCS = 20_000_000
WEIGHTED_WORD_SYMBOLS = 1_000

# Paradigms

PARADIGM_WORDS = 100_000
PARADIGM_AFFIXES = 500
PARADIGM_WORD_SEGMENTS = 100
PARADIGM_SEGMENTS = 250
INFLECTION_WORDS = 2_000_000
INFLECTION_TAGS = 3000
INFLECTION_GAPS = 200_000
INFLECTION_MENUS = 100_000
INFLECTION_ARCS = 20_000_000

# OT systems

CONSTRAINT_STATES = 5_000
CONSTRAINT_ARC_WEIGHT = 1 << 20
CANDIDATE_ARCS = 4_000_000
TIED_CANDIDATES = 10_000
LISTED_CANDIDATES = 100_000
FUSIONS = 100_000
PARTIAL_CANDIDATES = 30_000_000
CANDIDATES_AT_ONCE = 4_000_000
CONTENDER_COMPARISONS = 200_000_000_000
CONTENDER_LINEAR_PROGRAMS = 3_000
RANKED_GRAMMAR_STATES = 20_000
# Sums of a million such costs are still exact in floating point.
ARC_COST = 1 << 32
INPUTS_TRIED = 1_000
SHORT_WORDS = 3_000
SURFACE_LANGUAGES = 1_000
NGRAM_ORDER = 8
NGRAM_CELLS = 20_000_000

# Tableaux

LANGUAGES = {"ot": 1_000_000, "hg": 5_000}
# Work is counted in ERCs tested. A row of a linear program costs far more than an ERC, and an ERC
# over more than 64 constraints costs more than one that fits in a machine word.
LANGUAGE_SEARCH_WORK = 2_000_000_000
DEMOTION_SUBSET_WORK = 200_000_000
WEIGHTING_CONDITIONS = 500
CONFLICT_COMPARISONS = 1_000_000_000
CONFLICT_PROGRAM_PAIRS = 20_000

# MaxEnt

LATTICE_VIOLATION_COUNTS = 200_000_000
N_BEST_PREFIXES = 50_000
SAMPLE_STEPS = 100_000
INDEX_ASSIGNMENTS = 1 << 15
INDEXED_SEGMENTS = 1_000

# Benchmarks of learners

SAMPLED_PAIRS = 1_000_000
SAMPLED_WORD_SEGMENTS = 200
WORD_COUNT_CELLS = 20_000_000
CHARACTERISTIC_STATES = 500
RANDOM_TARGET_ARCS = 200_000
RUNS = 1_000_000
SEEDS = 100_000
