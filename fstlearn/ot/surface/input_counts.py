"""Expected n-gram counts over a regular set of inputs, which may be infinite.

The prior draws segments uniformly, and goes on after each with a fixed probability. Over a
deterministic acceptor, the sums over all of its strings are the solutions of two linear systems.
"""

from typing import NamedTuple

import numpy as np
import pynini
from numpy.typing import NDArray

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs


class Expectation(NamedTuple):
    """The prior probability of a set of inputs, and the mean counts of a member's n-grams.

    `counts[history, segment]` has a row for each n - 1 symbols, which may be start symbols.
    """

    probability: float
    counts: NDArray[np.float64]


class InputPrior(NamedTuple):
    """The distribution of maximum entropy over words of a given mean length."""

    num_segments: int
    continuation: float

    def expectation(self, transducer: pynini.Fst, order: int) -> Expectation | None:
        """Weigh the inputs of a trim transducer, each once however many paths it has."""
        if not transducer.num_states():
            return None
        inputs = pynini.determinize(pynini.project(transducer, "input").rmepsilon()).minimize()
        steps, start, final = self._matrices(Arcs.from_fst(inputs), order)
        paths = np.linalg.inv(np.eye(len(final)) - steps.sum(axis=0))
        forward, backward = paths[start], paths @ final
        total = float(backward[start])
        if total < np.finfo(np.float64).tiny:
            raise BudgetError("A form is too long for its probability to be held. Leave it out.")
        histories = forward[None]
        for _ in range(order - 1):
            histories = (histories @ steps).swapaxes(0, 1).reshape(-1, len(final))
        counts = histories @ (steps[1:] @ backward).T
        return Expectation(total * (1 - self.continuation), counts.clip(0) / total)

    def _matrices(
        self, arcs: Arcs, order: int
    ) -> tuple[NDArray[np.float64], int, NDArray[np.float64]]:
        """Return a matrix for each symbol, the start state and the final states.

        Symbol 0 is the start symbol, which leads through order - 1 new states to the old start.
        """
        size, symbols = arcs.num_states + order - 1, self.num_segments + 1
        if (
            max(symbols * size**2, symbols**order, symbols ** (order - 1) * size)
            > limits.NGRAM_CELLS
        ):
            raise BudgetError(
                f"Counting {order}-grams of {self.num_segments} segments over {size} states takes "
                f"more than {limits.NGRAM_CELLS:,} numbers. Use a lower order or shorter forms."
            )
        steps = np.zeros((symbols, size, size))
        steps[arcs.ilabel, arcs.source, arcs.target] = self.continuation / self.num_segments
        lead_in = [*range(arcs.num_states, size), arcs.start]
        steps[0, lead_in[:-1], lead_in[1:]] = 1
        final = np.pad(arcs.is_final, (0, order - 1)).astype(np.float64)
        return steps, lead_in[0], final
