"""Plain rules: decision trees over natural classes, compiled to a transducer.

Pairs are aligned, and two trees are grown: one says what each segment becomes, and one what is
inserted at each gap (after Gildea & Jurafsky 1996). A node tests several conditions at once, as a
rule does: classes in a window either side, in the output so far, or last on a tier that the
learner finds (after Belth 2024). Tests are chosen by information gain, and kept only if they
shorten the description of the data. The trees are then one block of rules, which the rule
compiler turns into a minimal machine.

It guarantees no identification: it generalizes, and lists the pairs that it does not derive. Those
pairs are set aside and the trees grown again, so that they leave no trace. The search has a budget
of work, and the machine of arcs, both in proportion to the sample.

readings, letters      the alignments and groups of sites to start from; letter tables
regular, growth        setting irregular pairs aside; growing and pruning the trees
choice, search, tiers  one node's change, its test, and the tiers that the test may use
layers                 rules of stress, before or after those of the segments
nodes, as_rules        the trees, and the rules that they are
"""

from collections.abc import Iterator
from math import inf

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Indices
from fstlearn.base.errors import BudgetError
from fstlearn.grammar import Grammar, Mismatch, grammar_from_rules
from fstlearn.grammar.evaluation import find_mismatches
from fstlearn.grammar.rule_cascade import RuleCascade
from fstlearn.induction.budget import Budget
from fstlearn.induction.marked_pairs import best_reading, ways_to_read
from fstlearn.learners.sample import Sample
from fstlearn.learners.tree.layers import LayeredTrees, layered_trees
from fstlearn.rules.compile.compiler import compile_blocks
from fstlearn.segments import Alphabet

# Seconds' worth of work: for any sample, for each pair, and at most. A phonology needs a fraction.
_LEAST_SECONDS, _SECONDS_PER_PAIR, _MOST_SECONDS = 1.8, 0.004, 60.0
# Likewise the arcs of a machine before it is minimized, unless its rules are exact.
_LEAST_ARCS, _ARCS_PER_PAIR, _MOST_ARCS = 15_000, 50, 600_000
# Alignment is outside the budget, so it may take no more than this many of the longest pairs do.
_LONGEST_PAIRS = 10
# While many pairs are still missed, the work for any sample is cut to this share.
_TRIAL_SHARE = 0.45


def learn_tree(
    sample: Sample,
    right_to_left: bool | None = None,
    time_budget: float | None = None,
    progress: bool = True,
) -> Grammar:
    """Learn one block of rules: the best found within the budget, or before Ctrl-C.

    Args:
        sample: The pairs, and any feature table.
        right_to_left: The direction in which the rules apply. By default it is learned too.
        time_budget: The most seconds to search. The default grows with the sample.
        progress: Whether to show a bar, if standard error is a terminal.

    Returns:
        The rules and their machine, with the pairs that they do not derive as `exceptions`. If the
        search stopped early, the grammar's text ends by saying so.

    Raises:
        FstlearnError: The time budget is not a positive number.
        BudgetError: The pairs are too long to align, or even the rules that archiphonemes need
            make too large a machine.
    """
    budget = Budget(time_budget, _default_seconds(len(sample)))
    trial = inf if time_budget else _default_seconds(len(sample), _TRIAL_SHARE)
    found = _rival_readings(sample, budget, right_to_left, progress, trial)
    grammar = best_reading(_grammar(layers, sample, budget) for layers in found)
    assert grammar is not None
    return grammar


def _rival_readings(
    sample: Sample, budget: Budget, right_to_left: bool | None, progress: bool, trial: float
) -> Iterator[LayeredTrees]:
    """Yield what is learned with syllables, and then with any dots and marks as plain symbols."""
    most_cells = _LONGEST_PAIRS * limits.WORD_SEGMENTS**2
    if sample.inputs.lengths @ sample.outputs.lengths > most_cells:
        raise BudgetError(
            "The pairs are too long to align: an input's length times its output's comes to over"
            f" {most_cells:,} in all. Give one word on each line, or fewer lines."
        )
    table = sample.features.restrict(sorted({*sample.input_alphabet, *sample.output_alphabet}))
    kept = _prevailing(sample)
    inputs = sample.input_alphabet, sample.inputs.take(kept)
    for pairs in ways_to_read(table, inputs, (sample.output_alphabet, sample.outputs.take(kept))):
        with budget.interruptible(), budget.shown(progress):
            found = layered_trees(pairs, budget, right_to_left, trial)
        yield found
        if budget.is_spent:
            return


def _prevailing(sample: Sample) -> Indices:
    """Where an input has several outputs, keep those that fill the most rows."""
    ranks = sample.inputs.ranks()
    most = np.zeros(len(ranks))
    np.maximum.at(most, ranks, sample.counts)
    return np.flatnonzero(sample.counts == most[ranks])


def _default_seconds(pairs: int, fixed_share: float = 1) -> float:
    return fixed_share * _LEAST_SECONDS + min(_SECONDS_PER_PAIR * pairs, _MOST_SECONDS)


def _grammar(found: LayeredTrees, sample: Sample, budget: Budget) -> Grammar:
    """Compile the trees. Weak rules that each look far ahead can multiply the states: those go."""
    symbols = tuple(sorted({*sample.input_alphabet, *sample.output_alphabet}))
    trees = found.segments.trees
    # With stressed inputs too, `verify` would classify what becomes of them, and not the pattern.
    admitted = found.pairs.unstressed(symbols) if found.stress.blocks else symbols
    inputs = sample.input_alphabet.admitting(admitted)
    outputs = Alphabet(symbols, sample.output_alphabet.spaced)
    affordable, notes = min(_LEAST_ARCS + _ARCS_PER_PAIR * len(sample), _MOST_ARCS), budget.notes
    while True:
        system, pruned = found.system(trees), trees.without_weakest()
        written = outputs.extended(system.output_features)
        max_arcs = None if found.segments.are_exact or pruned is None else affordable
        try:
            machines = compile_blocks(system, inputs, written, max_arcs)
            break
        except BudgetError:
            if pruned is None:
                raise
            trees = pruned
    if trees is not found.segments.trees:
        notes.append("The weakest rules were left out, to keep the machine small.")
    rules = grammar_from_rules(system, inputs, outputs, table=sample.given_features)
    cascade = RuleCascade(system, inputs, written, machines)
    text = "\n".join([rules.description, *(f"% {note}" for note in notes)])
    exceptions = _exceptions(Grammar(cascade), sample)
    return Grammar(cascade, description=text, features=rules.features, exceptions=exceptions)


def _exceptions(grammar: Grammar, sample: Sample) -> list[Mismatch]:
    inputs = sample.input_alphabet.decode_all(sample.inputs)
    expected = sample.output_alphabet.decode_all(sample.outputs)
    return find_mismatches(inputs, expected, grammar.apply_all(inputs))
