"""Any block as a nondeterministic machine: for optional rules and unbounded lookahead.

This is Schützenberger's bimachine. A scanner that reads the word backward would know at each place
which rules match from there on. The machine guesses that scanner's states as it reads forward, and
only the right guess reaches the end. So a word has one path, and more only by optional rules.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.machines.pool import Pool
from fstlearn.machines.subsequential import Subsequential
from fstlearn.rules.compile.grounding import GroundBlock
from fstlearn.rules.compile.matching import Scanner, bits_of
from fstlearn.segments.packed import Labels

_START, _END = "start", "end"


class _Progress(NamedTuple):
    """The output scanner's state, and any rule whose target has been read in part."""

    written: int = 0
    rule: int | None = None
    read: Labels = ()


class _State(NamedTuple):
    behind: int
    ahead: int
    progress: _Progress
    is_past_gap: bool = False


def guessing_machine(block: GroundBlock, inputs: Sequence[int]) -> pynini.Fst:
    """Return a machine for a block that reads and writes in the block's own direction."""
    return _Bimachine(block, inputs).build()


def _too_large() -> BudgetError:
    return BudgetError(
        f"A block of rules needs a machine of more than {limits.BIMACHINE_ARCS:,} arcs."
        " Shorten its contexts, or split it into ordered rules."
    )


class _Bimachine:
    def __init__(self, block: GroundBlock, inputs: Sequence[int]) -> None:
        self.block = block
        backward = [[chain[::-1] for chain in rule.ahead] for rule in block.rules]
        self.ahead = Scanner(backward, block.labels)
        self.guesses: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.states = Pool[_State | str]([_START])
        if not self.ahead.explore(limits.BIMACHINE_ARCS // block.labels.count):
            raise _too_large()
        for state in range(len(self.ahead)):
            row = self.ahead.row(state)
            for label in inputs:
                self.guesses[row[label]].append((label, state))

    def build(self) -> pynini.Fst:
        guesses = range(len(self.ahead))
        starts = [self.states.add(_State(0, guess, _Progress())) for guess in guesses]
        arcs: list[tuple[int, int, Labels, int]] = [(0, 0, (), start) for start in starts]
        finals: dict[int, Labels] = {self.states.add(_END): ()}
        for source, state in enumerate(self.states.items):
            if isinstance(state, _State):
                arcs += [(source, *move) for move in self._moves(state)]
            if len(arcs) > limits.BIMACHINE_ARCS:
                raise _too_large()
        # Subsequential serves here only to spell out strings, which needs no determinism.
        return Subsequential.from_transitions(arcs, finals).to_fst()

    def _moves(self, state: _State) -> Iterator[tuple[int, Labels, int]]:
        """Yield the input label, the output and the target of each arc."""
        block, progress = self.block, state.progress
        behind = block.input.holding(state.behind)
        matching = behind & self.ahead.holding(state.ahead)
        repeated = block.boundary if behind & block.after_boundary else None
        if not state.is_past_gap:
            if repeated:
                yield repeated, (), self.states.add(state)
            for after, output in self._at_gap(progress, matching & block.insertions):
                yield 0, output, self.states.add(state._replace(progress=after, is_past_gap=True))
            return
        row = block.input.row(state.behind)
        for label, guess in self.guesses[state.ahead]:
            if label != repeated:
                for after, output in self._at_segment(
                    progress, matching & ~block.insertions, label
                ):
                    yield label, output, self.states.add(_State(row[label], guess, after))
        if state.ahead == 0 and progress.rule is None:
            yield 0, (), self.states.add(_END)

    def _choices(self, matching: int, written: int) -> Iterator[int | None]:
        """Yield the rules that may apply, and None if it may be that none does."""
        for index in bits_of(matching & self.block.output.holding(written)):
            yield index
            if not self.block.rules[index].rule.optional:
                return
        yield None

    def _at_gap(self, progress: _Progress, matching: int) -> Iterator[tuple[_Progress, Labels]]:
        if progress.rule is not None:
            yield progress, ()
            return
        for rule in self._choices(matching, progress.written):
            yield self._advance(progress.written, rule, ())

    def _at_segment(
        self, progress: _Progress, matching: int, label: int
    ) -> Iterator[tuple[_Progress, Labels]]:
        written, rule, read = progress
        for choice in self._choices(matching, written) if rule is None else [rule]:
            yield self._advance(written, choice, (*read, label))

    def _advance(self, written: int, rule: int | None, read: Labels) -> tuple[_Progress, Labels]:
        output = read if rule is None else self.block.rewrite(rule, read)
        if output is None:
            return _Progress(written, rule, read), ()
        written, output = self.block.write(written, output)
        return _Progress(written), output
