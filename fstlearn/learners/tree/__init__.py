"""The default learner: decision trees over natural classes, compiled to a transducer.

Pairs are aligned, and two trees are grown: one says what each segment becomes, and one what is
inserted at each gap (after Gildea & Jurafsky 1996). A node tests several conditions at once, as a
rule does: classes in a window either side, in the output so far, or last on a tier that the
learner finds (after Belth 2024). Tests are chosen by information gain, and kept only if they
shorten the description of the data. The trees are then one block of rules, which the rule
compiler turns into a minimal machine.

It guarantees no identification: it generalizes, and lists the pairs that it does not derive. Time
and memory are linear in the sample.
"""

from fstlearn.base.errors import BudgetError
from fstlearn.grammar import Grammar, Mismatch, grammar_from_rules
from fstlearn.grammar.evaluation import find_mismatches
from fstlearn.induction.budget import Budget
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.pricing import RuleCode
from fstlearn.learners.sample import Sample
from fstlearn.learners.tree.as_rules import rule_system
from fstlearn.learners.tree.growth import grow_trees
from fstlearn.segments import Alphabet

# A phonology takes a tenth of this at most. Spelling-to-sound would go on for an hour.
DEFAULT_SECONDS = 30.0


def learn_tree(sample: Sample, right_to_left: bool | None = None) -> Grammar:
    """Learn one block of rules from a sample.

    Args:
        sample: The pairs, and any feature table.
        right_to_left: The direction in which the rules apply. By default it is learned too.

    Returns:
        The rules and their machine, with the pairs that they do not derive as `exceptions`.

    Raises:
        BudgetError: Even the rules that archiphonemes need make too large a machine.
    """
    symbols = tuple(sorted({*sample.input_alphabet, *sample.output_alphabet}))
    inputs = sample.input_alphabet.admitting(symbols)
    outputs = Alphabet(symbols, sample.output_alphabet.spaced)
    texts = (sample.input_alphabet, sample.inputs), (sample.output_alphabet, sample.outputs)
    code = RuleCode(SegmentInventory(sample.features.restrict(symbols), *texts))
    budget = Budget(None, DEFAULT_SECONDS)
    trees = grow_trees(sample, code, budget, right_to_left)
    while True:
        system = rule_system(trees, code)
        rules = grammar_from_rules(system, inputs, outputs, table=sample.given_features)
        try:
            exceptions = _exceptions(rules, sample)
            break
        except BudgetError:
            # A few weak rules that each look far ahead can multiply the states past any use.
            if (pruned := trees.without_weakest()) is None:
                raise
            trees = pruned
    text = "\n".join([rules.description, *(f"% {note}" for note in budget.notes)])
    return Grammar(rules.cascade, description=text, features=rules.features, exceptions=exceptions)


def _exceptions(grammar: Grammar, sample: Sample) -> list[Mismatch]:
    inputs = sample.input_alphabet.decode_all(sample.inputs)
    expected = sample.output_alphabet.decode_all(sample.outputs)
    return find_mismatches(inputs, expected, grammar.apply_all(inputs))
