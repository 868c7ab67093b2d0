"""Patterns as automata over integer labels.

Once its variables have values, a pattern is a chain of steps, each a set of labels. Any number of
chains are followed at once in the bits of one integer, a bit for each partial match (the shift-and
method of Baeza-Yates and Gonnet). A set of labels is an integer too, and label 0 is the word edge.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fstlearn.machines.pool import Pool
from fstlearn.rules.pattern import Bindings, Pattern, Repeat
from fstlearn.segments import BOUNDARY, SegmentClass

EDGE = 0


class Step(NamedTuple):
    """A set of labels, and how it repeats. Two empty steps `enclose` those that repeat together."""

    labels: int
    repeat: Repeat = ""
    encloses: Repeat = ""


Chain = tuple[Step, ...]


class LabelSets:
    """Turns classes and patterns into sets and chains of labels. Symbol i has label i + 1."""

    def __init__(
        self, symbols: Sequence[str], members: Callable[[SegmentClass, Bindings], Iterable[str]]
    ) -> None:
        self.symbols = tuple(symbols)
        self.label = {symbol: index + 1 for index, symbol in enumerate(symbols)}
        self.count = len(symbols) + 1
        self.everything = (1 << self.count) - 1
        self.boundary = 1 << self.label[BOUNDARY] if BOUNDARY in self.label else 0
        self.anything = Step(self.everything, "*")
        self._members = members
        self._sets: dict[tuple[SegmentClass, tuple[tuple[str, str], ...]], int] = {}

    def of(self, segments: SegmentClass, bindings: Bindings) -> int:
        """Return the labels of a class."""
        key = (segments, tuple(bindings.items()))
        if key not in self._sets:
            labels = {self.label[symbol] for symbol in self._members(segments, bindings)}
            self._sets[key] = sum(1 << label for label in labels) | segments.edge << EDGE
        return self._sets[key]

    def unseen(self, tier: SegmentClass | None, bindings: Bindings, sees_boundary: bool) -> int:
        """Return the labels that a pattern passes over."""
        seen = self.everything if tier is None else self.of(tier, bindings) | 1 << EDGE
        seen = seen | self.boundary if sees_boundary else seen & ~self.boundary
        return self.everything & ~seen

    def steps(self, pattern: Pattern, bindings: Bindings, unseen: int) -> Chain:
        """Return a step for each element of a pattern, and one at each end of a group."""
        chain: list[Step] = []
        for classes, repeat in pattern.terms:
            sets = [self.of(segments, bindings) & ~unseen for segments in classes]
            if len(sets) == 1:
                chain.append(Step(sets[0], repeat))
            elif all(sets):
                chain += [Step(0, "?", repeat), *map(Step, sets), Step(0, "?", repeat)]
        return tuple(chain)


def passing_over(steps: Chain, unseen: int) -> Chain:
    """Return a chain that allows any number of `unseen` labels before each label it matches."""
    chain: list[Step] = []
    for step in steps:
        if step.repeat == "*":
            chain.append(Step(step.labels | unseen, "*"))
        else:
            chain += [Step(unseen, "*"), step] if unseen and not step.encloses else [step]
    return tuple(chain)


class Chains:
    """Follows many chains at once. A chain has a bit before each step, and one for its end."""

    def __init__(self, chains: Iterable[Chain], num_labels: int) -> None:
        self.span: dict[Chain, int] = {}
        self.end: dict[Chain, int] = {}
        self._skippable = 0
        # A match that is at the first bit of a pair is at the second too: past a group, or back.
        self._jumps: list[tuple[int, int]] = []
        places: dict[Step, int] = {}
        starts, bit = 0, 1
        for chain in dict.fromkeys(chains):
            starts |= bit
            self.end[chain] = bit << len(chain)
            self.span[chain] = 2 * self.end[chain] - bit
            ends = [bit << at for at, step in enumerate(chain) if step.encloses]
            repeats = [step.encloses for step in chain if step.encloses][::2]
            for first, last, repeat in zip(ends[::2], ends[1::2], repeats, strict=True):
                self._jumps += [(first, last << 1), *[(last, first << 1)] * (repeat == "*")]
            for step in chain:
                places[step] = places.get(step, 0) | bit
                self._skippable |= bit if step.repeat else 0
                bit <<= 1
            bit <<= 1
        self.start = self._skip_ahead(starts)
        # Labels that no step tells apart form one equivalence class, which is followed once.
        moves = Pool[tuple[int, int]]()
        self.class_of = [moves.add(_moves_on(label, places)) for label in range(num_labels)]
        self._moves = moves.items

    def _skip_ahead(self, bits: int) -> int:
        while True:
            # A carry runs from each live bit to the end of its run of optional steps.
            bits |= (self._skippable + (bits & self._skippable)) ^ self._skippable
            if not self._jumps:
                return bits
            if not (reached := sum({to for at, to in self._jumps if bits & at}) & ~bits):
                return bits
            bits |= reached

    def _follow(self, bits: int, staying: int, advancing: int) -> int:
        return self._skip_ahead(bits & staying | (bits & advancing) << 1)

    def after(self, bits: int, label: int) -> int:
        """Return the partial matches that are live after one more label."""
        return self._follow(bits, *self._moves[self.class_of[label]])

    def after_each_class(self, bits: int) -> list[int]:
        return [self._follow(bits, *move) for move in self._moves]

    def after_edges(self, bits: int) -> int:
        """Return what is live after so many edges that one more changes nothing."""
        while (following := self.after(bits, EDGE)) != bits:
            bits = following
        return bits

    def ends(self, chains: Iterable[Chain]) -> int:
        """Return the bits that are all set when each of the chains has matched."""
        return sum({self.end[chain] for chain in chains})


def _moves_on(label: int, places: dict[Step, int]) -> tuple[int, int]:
    """Return the bits that stay where they are on a label, and those that advance."""
    staying = advancing = 0
    for step, bits in places.items():
        if step.labels >> label & 1:
            if step.repeat == "*":
                staying |= bits
            else:
                advancing |= bits
    return staying, advancing


class Scanner:
    """A deterministic automaton that knows which conditions the labels read so far end in.

    A condition is some chains that must all match. The start state is 0, and has read the edge.
    States are made when they are first reached.
    """

    def __init__(self, conditions: Sequence[Sequence[Chain]], labels: LabelSets) -> None:
        anywhere = [[(labels.anything, *chain) for chain in chains] for chains in conditions]
        self._chains = Chains((chain for chains in anywhere for chain in chains), labels.count)
        self._ends = [self._chains.ends(chains) for chains in anywhere]
        self._all_ends = sum(self._chains.end.values())
        self._states = Pool([self._chains.after_edges(self._chains.start)])
        self._rows: dict[int, list[int]] = {}
        self._holding: dict[int, int] = {}

    def row(self, state: int) -> list[int]:
        """Return the next state for each label."""
        if state not in self._rows:
            following = self._chains.after_each_class(self._states.items[state])
            by_class = [self._states.add(bits) for bits in following]
            self._rows[state] = [by_class[index] for index in self._chains.class_of]
        return self._rows[state]

    def holding(self, state: int) -> int:
        """Return the conditions that hold, with bit i for condition i."""
        matched = self._states.items[state] & self._all_ends
        if matched not in self._holding:
            held = (1 << i for i, ends in enumerate(self._ends) if matched & ends == ends)
            self._holding[matched] = sum(held)
        return self._holding[matched]
