"""The Richness of the Base test: whatever indices an input bears, its output is an attested form.

Only the places where an indexed constraint can be violated matter, and every way of indexing them
is tried, so a pass is exact. The search ends at the first way that fails.
"""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, islice, product
from typing import NamedTuple

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Floats
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.maxent.lattices import candidates_of
from fstlearn.maxent.lexical import Index, MarkedSums
from fstlearn.maxent.sums import divergence_error
from fstlearn.ot.system.system import System
from fstlearn.segments import Word


@dataclass(frozen=True)
class RichnessOfTheBase:
    """True if the test passed. `witness` is an indexed input that fails, or else the closest call.

    `probability` is what the witness gives to its likeliest attested form or, if `pooled`, to all.
    """

    passed: bool
    witness: Word
    probability: float
    pooled: bool

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        verdict = "passed: at worst," if self.passed else "failed:"
        forms = "the attested forms" if self.pooled else "its likeliest attested form"
        return (
            f"Richness of the Base {verdict} /{' '.join(self.witness)}/ gives {forms} a "
            f"probability of {self.probability:.4f}."
        )

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(str(self))}</p>"


class Assignment(NamedTuple):
    """The indices at each position of the input, and the probability that the test is of."""

    probability: float
    indices: list[list[int]]


def check_richness(
    system: System,
    word: Word,
    columns: Sequence[int],
    weights: Floats,
    attested: Sequence[Word],
    threshold: float,
    pooled: bool,
) -> Assignment:
    """Find an assignment below the threshold, or the worst. Index n copies columns[n]."""
    if not 0 <= threshold <= 1 or not word:
        raise FstlearnError("The test needs a word with segments, and a threshold from 0 to 1.")
    forms = (system.candidates(word, output=form) for form in attested)
    machines = [*candidates_of(system, [(word, None)]), *(one for one in forms if one.num_states)]
    marked = MarkedSums.build(system, machines, [range(len(word))] * len(machines), len(word))
    is_marked = (abs(marked.marks).sum(axis=0) > 0).reshape(-1, len(word))
    places = [(n, at) for n, c in enumerate(columns) for at in np.flatnonzero(is_marked[c])]
    for n, position in places:
        marked = marked.with_index(Index(columns[n], frozenset([int(position)])))
    base, copies = np.split(weights, [len(system.names)])
    place_weights = copies[[n for n, _ in places]]

    least, worst = np.inf, tuple[bool, ...]()
    for chosen in islice(product((False, True), repeat=len(places)), limits.INDEX_ASSIGNMENTS):
        log_sums = marked.sums.log_sums(np.append(base, place_weights * chosen))
        if not np.isfinite(log_sums[0]):
            raise divergence_error()
        shares = np.exp(log_sums[1:] - log_sums[0])
        if (probability := float(shares.sum() if pooled else shares.max(initial=0))) < least:
            least, worst = probability, chosen
        if least < threshold:
            break
    if least >= threshold and 2 ** len(places) > limits.INDEX_ASSIGNMENTS:
        raise BudgetError(
            f"The word can be indexed in 2^{len(places)} ways, and the first"
            f" {limits.INDEX_ASSIGNMENTS:,} pass. Test a shorter word."
        )
    present = list(compress(places, worst))
    return Assignment(least, [[n for n, at in present if at == p] for p in range(len(word))])
