"""Finite tableaux from a system. Contenders are all the rivals that a ranking can ever need."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.learners.sample import frequency_of
from fstlearn.ot.compile.candidates import Candidate
from fstlearn.ot.compile.contenders import ContenderSearch
from fstlearn.ot.system.moves import NOTHING
from fstlearn.ot.tableaux.strata import is_list
from fstlearn.ot.tableaux.tableau import Tableau, Tableaux
from fstlearn.segments import Word, WordLike

if TYPE_CHECKING:
    from fstlearn.ot.system.system import Pairs, System

SHORT_WORD_LENGTH = 3


def tableau(
    system: "System",
    word: WordLike,
    candidates: Iterable[Candidate],
    include: Iterable[WordLike],
    harmonic: bool,
) -> Tableau:
    """Return the tableau of some candidates, and of the best parses of some other outputs."""
    rows = list({(row.surface, row.violations): row for row in candidates}.values())
    for output in [include] if isinstance(include, str) else include:
        rows = _with_parses(system, rows, word, output, harmonic)
    separator = _separator(system, word)
    return Tableau(
        separator.join(system.split(word)) or NOTHING,
        system.names,
        _labels(rows, separator),
        [row.violations for row in rows],
        faithfulness=system.faithfulness,
    )


def from_pairs(system: "System", pairs: "Pairs", harmonic: bool) -> Tableaux:
    """Return a tableau for each input. Syllables and correspondence are hidden structure."""
    observed: defaultdict[Word, dict[Word, float]] = defaultdict(dict)
    separators = {}
    if not is_list(pairs):
        raise FstlearnError("Give the pairs as a list of (input, output).")
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
            raise FstlearnError(f"{pair!r} is not a pair. Give (input, output).")
        if not (count := frequency_of(pair)):
            continue
        word, output = system.split(pair[0]), system.split_output(pair[1])
        observed[word][output] = observed[word].get(output, 0) + count
        separators[word] = _separator(system, pair[0])
    if not observed:
        raise FstlearnError("There are no pairs to rank from. Give one that was observed.")
    return Tableaux.of(
        _observed_tableau(system, word, outputs, separators[word], harmonic)
        for word, outputs in observed.items()
    )


def _observed_tableau(
    system: "System", word: Word, outputs: dict[Word, float], separator: str, harmonic: bool
) -> Tableau:
    rows = system.contenders(word, harmonic=harmonic)
    for output in outputs:
        rows = _with_parses(system, rows, word, output, harmonic)
    heard = [row.surface if row.surface in outputs else row.output for row in rows]
    return Tableau(
        separator.join(word) or NOTHING,
        system.names,
        [separator.join(form) or NOTHING for form in heard],
        [row.violations for row in rows],
        [outputs.get(form, 0) for form in heard],
        hidden=_labels(rows, separator),
        faithfulness=system.faithfulness,
    )


def _with_parses(
    system: "System", rows: list[Candidate], word: WordLike, output: WordLike, harmonic: bool
) -> list[Candidate]:
    """Add the best parses of an output that no row has, so that it can be seen to lose."""
    wanted = system.split_output(output)
    if any(wanted in (row.output, row.surface) for row in rows):
        return rows
    search = ContenderSearch(system.candidates(word, output), harmonic)
    if parses := search.contenders(system.alphabet.encode(word)):
        return rows + parses
    raise FstlearnError(
        f"GEN cannot turn {' '.join(system.split(word))!r} into {' '.join(wanted)!r}. Correct "
        "the form, or let GEN change, delete, insert or syllabify more."
    ).about((word, output))


def _separator(system: "System", word: WordLike) -> str:
    """Write words as the input is written, or with spaces if segments could run together."""
    if isinstance(word, str):
        return " " * system.alphabet.is_spaced(word)
    return " " * any(len(segment) > 1 for segment in system.segments)


def _labels(rows: Sequence[Candidate], separator: str) -> list[str]:
    """Name rows by their surface forms, and show the correspondence where two would look alike."""
    counts = Counter(row.surface for row in rows)
    forms = (row.correspondence if counts[row.surface] > 1 else row.surface for row in rows)
    return [separator.join(form) or NOTHING for form in forms]


def short_words(system: "System") -> list[Word]:
    """Return the words of up to three symbols that have candidates.

    Of segments that no constraint tells apart, only the first is used.
    """
    machine = system.machine
    arcs = np.column_stack([machine.source, machine.target, machine.violations])
    symbols: dict[bytes, str] = {}
    for symbol in system.alphabet.symbols if system.sees_boundary else system.segments:
        own = np.unique(arcs[machine.reads == system.alphabet.labels[symbol]], axis=0)
        symbols.setdefault(own.tobytes(), symbol)
    lengths = range(1, SHORT_WORD_LENGTH + 1)
    if sum(len(symbols) ** length for length in lengths) > limits.SHORT_WORDS:
        raise BudgetError(
            f"The system has over {limits.SHORT_WORDS:,} different words of up to "
            f"{SHORT_WORD_LENGTH} segments. List the inputs that you want."
        )
    words = [word for length in lengths for word in product(symbols.values(), repeat=length)]
    return [word for word in words if system.candidates(word).num_states]
