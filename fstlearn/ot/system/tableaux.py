"""Finite tableaux from a system. Contenders are all the rivals that a ranking can ever need."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import numpy as np

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.ot.candidates.candidate import Candidate, join_form
from fstlearn.ot.candidates.candidate_set import CandidateSet
from fstlearn.ot.system.constraints import Constraint
from fstlearn.ot.tableaux.tableau import Tableau
from fstlearn.segments import Word

SHORT_WORD_LENGTH = 3


def tableau_of(
    word: Word,
    candidates: Iterable[Candidate],
    constraints: Sequence[Constraint],
    separator: str,
    observed: Mapping[Word, float] | None = None,
) -> Tableau:
    """Return the tableau of a word's candidates.

    Feet are hidden structure. Given how often some outputs were `observed`, so are syllables and
    correspondence.
    """
    rows = list(candidates)
    labels, hidden, frequencies = _labels(rows, separator), None, None
    if observed is not None or any(step.prosody.foot for row in rows for step in row.steps):
        counts = _most_specific(observed or {}, rows)
        heard = [next(filter(row.has_form, counts), row.output) for row in rows]
        labels, hidden = [join_form(form, separator) for form in heard], labels
        frequencies = [counts.get(form, 0) for form in heard]
    return Tableau(
        join_form(word, separator),
        [constraint.name for constraint in constraints],
        labels,
        [row.violations for row in rows],
        frequencies,
        hidden=hidden,
        faithfulness=[constraint.is_faithfulness for constraint in constraints],
    )


def distinct_candidates(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Keep one of the candidates that have the same surface form and violations."""
    return list({(row.surface, row.violations): row for row in candidates}.values())


def _most_specific(observed: Mapping[Word, float], rows: Sequence[Candidate]) -> dict[Word, float]:
    """Count a form as one that shows more of the same candidate, if that was observed too."""
    counts: dict[Word, float] = {}
    for form in sorted(observed, key=len, reverse=True):
        fuller = (f for f in counts if any(r.has_form(f) and r.has_form(form) for r in rows))
        chosen = next(fuller, form)
        counts[chosen] = counts.get(chosen, 0) + observed[form]
    return counts


def _labels(rows: Sequence[Candidate], separator: str) -> list[str]:
    """Name rows by their surface forms, and show the correspondence where two would look alike."""
    counts = Counter(row.surface for row in rows)
    forms = (row.correspondence if counts[row.surface] > 1 else row.surface for row in rows)
    return [join_form(form, separator) for form in forms]


def short_words(candidates: CandidateSet, inventory: Iterable[str]) -> list[Word]:
    """Return the words of up to three symbols that have candidates.

    Of segments that no constraint tells apart, only the first is used.
    """
    machine = candidates.uncounted
    alphabet, arcs = machine.moves.alphabet, machine.arcs
    tallied = [flags[arcs.move] for tally in candidates.tallies.values() for flags in tally[:2]]
    traits = np.column_stack([arcs.source, arcs.target, arcs.violations, *tallied])
    symbols: dict[bytes, str] = {}
    for symbol in inventory:
        own = np.unique(traits[machine.reads == alphabet.labels[symbol]], axis=0)
        symbols.setdefault(own.tobytes(), symbol)
    lengths = range(1, SHORT_WORD_LENGTH + 1)
    if sum(len(symbols) ** length for length in lengths) > limits.SHORT_WORDS:
        raise BudgetError(
            f"The system has over {limits.SHORT_WORDS:,} different words of up to "
            f"{SHORT_WORD_LENGTH} segments. List the inputs that you want."
        )
    words = [word for length in lengths for word in product(symbols.values(), repeat=length)]
    return [word for word in words if machine.for_word(alphabet.encode(word)).num_states]
