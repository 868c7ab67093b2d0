"""Finite tableaux from a system. Contenders are all the rivals that a ranking can ever need."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import numpy as np

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.ot.candidates.candidate import Candidate
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.candidates.moves import NOTHING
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

    Given how often some outputs were `observed`, syllables and correspondence are hidden structure.
    """
    rows = list({(row.surface, row.violations): row for row in candidates}.values())
    labels, hidden, frequencies = _labels(rows, separator), None, None
    if observed is not None:
        heard = [row.surface if row.surface in observed else row.output for row in rows]
        labels, hidden = [separator.join(form) or NOTHING for form in heard], labels
        frequencies = [observed.get(form, 0) for form in heard]
    return Tableau(
        separator.join(word) or NOTHING,
        [constraint.name for constraint in constraints],
        labels,
        [row.violations for row in rows],
        frequencies,
        hidden=hidden,
        faithfulness=[constraint.is_faithfulness for constraint in constraints],
    )


def _labels(rows: Sequence[Candidate], separator: str) -> list[str]:
    """Name rows by their surface forms, and show the correspondence where two would look alike."""
    counts = Counter(row.surface for row in rows)
    forms = (row.correspondence if counts[row.surface] > 1 else row.surface for row in rows)
    return [separator.join(form) or NOTHING for form in forms]


def short_words(machine: CandidateMachine, inventory: Iterable[str]) -> list[Word]:
    """Return the words of up to three symbols that have candidates.

    Of segments that no constraint tells apart, only the first is used.
    """
    alphabet = machine.moves.alphabet
    arcs = np.column_stack([machine.arcs.source, machine.arcs.target, machine.violations])
    symbols: dict[bytes, str] = {}
    for symbol in inventory:
        own = np.unique(arcs[machine.reads == alphabet.labels[symbol]], axis=0)
        symbols.setdefault(own.tobytes(), symbol)
    lengths = range(1, SHORT_WORD_LENGTH + 1)
    if sum(len(symbols) ** length for length in lengths) > limits.SHORT_WORDS:
        raise BudgetError(
            f"The system has over {limits.SHORT_WORDS:,} different words of up to "
            f"{SHORT_WORD_LENGTH} segments. List the inputs that you want."
        )
    words = [word for length in lengths for word in product(symbols.values(), repeat=length)]
    return [word for word in words if machine.for_word(alphabet.encode(word)).num_states]
