"""Weighted rules, for mappings that vary or that no short grammar explains.

Where words keep most of their segments and a few changes do the rest, the grammar is a few variable
rules with their rates (Labov 1969). Otherwise it is a competition of many weighted rules: a
conditional random field (Lafferty et al. 2001) over the letters, each aligned with what it writes.
Where both would do, the variable rules are kept unless they predict clearly worse.

Each input counts once, and the counts of its outputs share that one out. Nothing is guaranteed to
be identified. Time and memory are linear in the sample.

variable            the search for variable rules
dense               the way to a competition, by all the rest
chunks, kinds       the alignment; the classes of letters and sounds
frames, bans        the shapes of rules; the rewrites that are ruled out
training, kernels   the weights
held_out            which of two grammars predicts better
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from fstlearn.base.collector import collector_paused
from fstlearn.base.errors import BudgetError
from fstlearn.grammar import Grammar, Mismatch, grammar_from_rules
from fstlearn.grammar.evaluation import find_mismatches
from fstlearn.grammar.weighted_cascade import WeightedCascade
from fstlearn.induction.budget import Budget
from fstlearn.induction.marked_pairs import best_reading, ways_to_read
from fstlearn.learners.sample import Sample
from fstlearn.learners.weighted.held_out import CLEARLY, HeldOut
from fstlearn.learners.weighted.variable import is_dense, variable_rules
from fstlearn.rules import RuleSystem
from fstlearn.rules.weighted.text import competition_text
from fstlearn.segments import Alphabet

DEFAULT_SECONDS = 300.0
# So few variable rules are kept without trying a competition, if they derive nearly every pair.
_FEW_RULES, _FEW_EXCEPTIONS = 6, 0.02
# With this share of exceptions they are given up, even if too few pairs are held out to tell.
_MANY_EXCEPTIONS = 1 / 3


def learn_weighted(
    sample: Sample, time_budget: float | None = None, progress: bool = True
) -> Grammar:
    """Learn variable rules or weighted ones: the best found within the budget, or before Ctrl-C.

    Args:
        sample: The pairs, with their counts, and any feature table.
        time_budget: The most seconds to spend.
        progress: Whether to show a bar, if standard error is a terminal.

    Returns:
        The rules. For variable rules, the `exceptions` are the pairs that they cannot derive. For
        a competition, they are the pairs of each input whose best output is none of its own.

    Raises:
        FstlearnError: The time budget is not a positive number.
    """
    budget = Budget(time_budget, DEFAULT_SECONDS)
    with budget.interruptible(), budget.shown(progress):
        return with_notes(weighted_grammar(sample, budget), budget.notes)


def weighted_grammar(sample: Sample, budget: Budget) -> Grammar:
    """Return variable rules if they will do, and else a competition."""
    grammar = variable_grammar(sample, budget)
    if grammar is None or len(grammar.exceptions) > _MANY_EXCEPTIONS * len(sample):
        return competition_grammar(sample, budget)
    if _is_doubtful(grammar, sample) and not budget.is_spent:
        trial = HeldOut(sample)
        rival = Grammar(competition_cascade(trial.train, budget))
        if trial.lead(trial.scores(rival), trial.scores(grammar)) > CLEARLY:
            return competition_grammar(sample, budget)
    return grammar


def _is_doubtful(grammar: Grammar, sample: Sample) -> bool:
    return len(grammar.rules) > _FEW_RULES or len(grammar.exceptions) > _FEW_EXCEPTIONS * len(
        sample
    )


def variable_grammar(sample: Sample, budget: Budget) -> Grammar | None:
    """Return the grammar of a few variable rules, or None if the mapping is not of that kind."""
    if is_dense(sample):
        return None
    symbols = tuple(sorted({*sample.input_alphabet, *sample.output_alphabet}))
    texts = (sample.input_alphabet, sample.inputs), (sample.output_alphabet, sample.outputs)
    ways = ways_to_read(sample.features.restrict(symbols), *texts)

    def grammars() -> Iterator[Grammar]:
        for pairs in ways:
            # Rules whose machine is too large are not a few.
            with suppress(BudgetError):
                if (system := variable_rules(sample, pairs, budget)) is not None:
                    yield _with_exceptions(system, sample)

    return best_reading(grammars())


def _with_exceptions(system: RuleSystem, sample: Sample) -> Grammar:
    """Return a grammar whose exceptions are the pairs that it cannot give at all."""
    symbols = tuple(sorted({*sample.input_alphabet, *sample.output_alphabet}))
    inputs = sample.input_alphabet.admitting(symbols)
    outputs = Alphabet(symbols, sample.output_alphabet.spaced)
    grammar = grammar_from_rules(system, inputs, outputs, table=sample.given_features)
    cascade = grammar.cascade
    exceptions = [
        row
        for row in _mismatches(grammar, sample)
        if cascade.outputs.encode(row.expected) not in cascade.alternatives(row.input)[0]
    ]
    return Grammar(
        grammar.cascade,
        description=grammar.description,
        features=grammar.features,
        exceptions=exceptions,
    )


def competition_cascade(sample: Sample, budget: Budget) -> WeightedCascade:
    """Return the machines of many weighted rules. Only this needs Numba, which is slow to load."""
    from fstlearn.learners.weighted.dense import learn_competition

    return WeightedCascade(learn_competition(sample, budget))


@collector_paused()
def competition_grammar(sample: Sample, budget: Budget) -> Grammar:
    """Return the grammar of many weighted rules."""
    cascade = competition_cascade(sample, budget)
    missed = _mismatches(Grammar(cascade), sample)
    ranks = sample.inputs.ranks()
    varying = sample.take(np.flatnonzero(np.bincount(ranks)[ranks] > 1))
    attested = set(zip(*varying.words, strict=True))
    exceptions = (row for row in missed if (row.input, row.actual) not in attested)
    text = competition_text(cascade.competition)
    return Grammar(cascade, description=text, exceptions=exceptions)


def _mismatches(grammar: Grammar, sample: Sample) -> list[Mismatch]:
    inputs, expected = sample.words
    return find_mismatches(inputs, expected, grammar.apply_all(inputs))


def with_notes(grammar: Grammar, notes: Iterable[str]) -> Grammar:
    """Return a grammar whose text ends with some comments."""
    text = "\n".join([grammar.description, *(f"% {note}" for note in notes)])
    return Grammar(
        grammar.cascade, description=text, features=grammar.features, exceptions=grammar.exceptions
    )
