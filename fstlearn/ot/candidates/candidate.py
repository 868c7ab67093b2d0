"""Single candidates, and how they are read off the paths that a search has kept."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.machines.pool import Pool
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.candidates.moves import DOT, NOTHING, Role, opens_syllable
from fstlearn.segments import BOUNDARY, Word

Node = TypeVar("Node", bound=Hashable)
# The path before the last arc, and that arc. Paths and surface forms share their beginnings.
_Trail = tuple["_Trail", int] | None


@dataclass(frozen=True, repr=False)
class Candidate:
    """A candidate: for each step, the segments read and written ("" for none) and their role."""

    steps: tuple[tuple[str, str, Role], ...]
    violations: tuple[int, ...]

    @property
    def input(self) -> Word:
        """The input's segments and boundaries."""
        return tuple(read for read, _, _ in self.steps if read)

    @cached_property
    def output(self) -> Word:
        """The output's bare segments."""
        return tuple(written for _, written, _ in self.steps if written)

    @cached_property
    def surface(self) -> Word:
        """The output's segments, with a dot between syllables."""
        return self._pieces(lambda _, written: written)

    @property
    def correspondence(self) -> Word:
        """The surface form with what happened marked: [inserted], ⟨deleted⟩ and (from→to)."""
        return self._pieces(_annotate)

    def _pieces(self, write: Callable[[str, str], str]) -> Word:
        pieces, previous = [], Role.NONE
        for read, written, role in self.steps:
            pieces += [DOT * opens_syllable(previous, role), write(read, written)]
            previous = role or previous
        return tuple(filter(None, pieces))

    def __str__(self) -> str:
        return "".join(self.surface) or NOTHING

    def __repr__(self) -> str:
        return f"<Candidate {''.join(self.correspondence) or NOTHING} {self.violations}>"


def _annotate(read: str, written: str) -> str:
    if read in (written, BOUNDARY):
        return read
    if read and written:
        return f"({read}→{written})"
    return f"⟨{read}⟩" if read else f"[{written}]"


def candidates_into(
    ends: Sequence[Node],
    entering: Callable[[Node], Iterable[tuple[Node, int]]],
    machine: CandidateMachine,
    ties: bool = True,
) -> list[Candidate]:
    """Return, for each end, a candidate for each surface form that reaches it, or just one.

    `entering(node)` gives the nodes before it, each with the machine's arc between the two.
    """
    paths: dict[Node, dict[int, _Trail]] = {}
    surfaces = Pool([(0, "", Role.NONE)])
    for node, edges in _in_order(ends, entering, ties):
        paths[node] = {} if edges else {0: None}
        for before, arc in edges:
            _, written, role = machine.moves.steps[machine.arcs.move.item(arc)]
            for surface, path in paths[before].items():
                longer = surfaces.add((surface, written, role)) if written else surface
                paths[node].setdefault(longer, (path, arc))
        if len(paths[node]) > limits.TIED_CANDIDATES:
            raise BudgetError(
                f"More than {limits.TIED_CANDIDATES:,} candidates tie. Add a constraint that tells"
                " them apart."
            )
    return [_candidate(path, machine) for end in ends for path in paths[end].values()]


def _in_order(
    ends: Sequence[Node], entering: Callable[[Node], Iterable[tuple[Node, int]]], ties: bool
) -> Iterator[tuple[Node, list[tuple[Node, int]]]]:
    """Yield each node that leads to an end, with its edges, after all the nodes before it."""
    waiting, done = list(ends), set()
    opened: dict[Node, list[tuple[Node, int]]] = {}
    while waiting:
        node = waiting.pop()
        if node in opened:
            done.add(node)
            yield node, opened.pop(node)
        elif node not in done:
            opened[node] = list(entering(node))[: None if ties else 1]
            waiting.append(node)
            for before, _ in opened[node]:
                if before in opened:
                    raise FstlearnError(
                        "Infinitely many candidates tie, because insertion costs nothing. Give "
                        "the constraints against it a weight above 0."
                    )
                waiting.append(before)


def _candidate(path: _Trail, machine: CandidateMachine) -> Candidate:
    arcs = []
    while path:
        path, arc = path
        arcs.append(arc)
    steps = tuple(machine.moves.steps[move] for move in map(machine.arcs.move.item, arcs[:0:-1]))
    return Candidate(steps, tuple(machine.violations.take(arcs, 0).sum(axis=0).tolist()))
