"""Constraints in the class notation of rules.

Ban and Align are markedness. Max, Dep, Ident, Linearity and Uniformity are faithfulness.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Integers
from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.moves import Moves, MoveType
from fstlearn.ot.candidates.tallies import Tally
from fstlearn.ot.candidates.violations import Marks
from fstlearn.ot.system.inventory import Inventory, names_in, texts_in
from fstlearn.ot.system.marks import Site, marks_in_context
from fstlearn.ot.tableaux.strata import one_of
from fstlearn.rules import Pattern
from fstlearn.rules.compile.matching import Step
from fstlearn.rules.pattern import assignments
from fstlearn.segments import normalize


class Setting(NamedTuple):
    """What a constraint is read against: GEN's moves, and the symbols on their two sides."""

    moves: Moves
    input: Inventory
    output: Inventory


class CompiledConstraint(NamedTuple):
    """A constraint's machine, and what the rest of the system must know about it.

    With a `tally`, the marks are counted word by word, and the machine gives none.
    """

    marks: Marks
    has_focus: bool = False
    sees_boundary: bool = False
    is_unambiguous: bool = True
    tally: Tally | None = None


@dataclass(frozen=True)
class Constraint(ABC):
    """A named way to count violations in a candidate."""

    name: str

    is_faithfulness: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise FstlearnError(f"{self.name!r} cannot be a constraint's name. Give some text.")
        vars(self).update(name=normalize(self.name))

    @abstractmethod
    def compile(self, setting: Setting) -> CompiledConstraint:
        """Return the constraint's machine."""


@dataclass(frozen=True)
class Ban(Constraint):
    """One mark for each output segment that is the focus of a match of any of the patterns.

    `focus` counts the pattern's elements from 1; without it, a mark falls where a match ends.
    With a `tier`, the pattern sees only the segments of that class, and the word's edges.
    """

    pattern: str | Sequence[str]
    _: KW_ONLY
    tier: str | None = None
    focus: int | None = None

    def compile(self, setting: Setting) -> CompiledConstraint:
        moves, _, inventory = setting
        patterns = [inventory.parse_pattern(text) for text in texts_in(self.pattern) or [""]]
        tier = None if self.tier is None else inventory.parse_class(self.tier)
        sees_boundary = any(pattern.names_boundary for pattern in patterns)
        if sees_boundary and not all(pattern.names_boundary for pattern in patterns):
            raise FstlearnError("Name + in all of the patterns or in none. (+) may match or not.")
        unseen = inventory.labels.unseen(tier, {}, sees_boundary)
        sites = []
        for pattern in patterns:
            focus = self._focus_in(pattern)
            for element in pattern.elements:
                if not inventory.labels.of(element.segments, {}) & ~unseen:
                    raise FstlearnError(f"{element} is not on the tier {tier}, so cannot match.")
            for bindings in assignments(pattern.classes):
                left, right = (
                    inventory.labels.steps(Pattern(side), bindings, unseen)
                    for side in (pattern.elements[:focus], pattern.elements[focus + 1 :])
                )
                marked = inventory.labels.of(pattern.classes[focus], bindings) & ~unseen
                sites.append(Site(left, marked, right))
        shown = inventory.labels_of(moves, moves.output)
        marks = marks_in_context(sites, inventory.labels, shown, np.ones_like(shown), (unseen,) * 2)
        has_focus = self.focus is not None or all(len(pattern) == 1 for pattern in patterns)
        return CompiledConstraint(marks, has_focus, sees_boundary)

    def _focus_in(self, pattern: Pattern) -> int:
        required = [index for index, element in enumerate(pattern.elements) if not element.repeat]
        if not required:
            raise FstlearnError("The pattern needs an element that is not optional.")
        if self.focus is None:
            return required[-1]
        if (
            self.focus not in [index + 1 for index in required]
            or pattern.classes[self.focus - 1].edge
        ):
            raise FstlearnError(
                f"The focus is {self.focus!r}, but must count from 1 to an element of {pattern} "
                "that is neither optional nor an edge."
            )
        return self.focus - 1


@dataclass(frozen=True)
class Align(Constraint):
    """For each output segment of a class, a mark for each syllable between it and an `edge`.

    `over` is the class that is counted. By default that is the nuclei or, if GEN makes no
    syllables, all segments.
    """

    segments: str
    _: KW_ONLY
    edge: str | None = None
    over: str | None = None

    def compile(self, setting: Setting) -> CompiledConstraint:
        moves, _, inventory = setting
        if self.edge is None:
            raise FstlearnError('Say which edge it is aligned with: edge = "left" or "right".')
        from_right = one_of(self.edge, ("left", "right"), "edge") == "right"
        over = self.over or ("[+nucleus]" if inventory.has_syllables else "[]")
        members, counted = (
            inventory.moves_in(c, moves, moves.output) for c in (self.segments, over)
        )
        if not _is_unique(members, moves):
            no_marks = _in_context(np.zeros(len(moves), np.int32), "_", setting, on_output=True)
            return CompiledConstraint(no_marks.marks, tally=Tally(members, counted, from_right))
        labels = inventory.labels
        shown = inventory.labels_of(moves, moves.output)
        member = Step(sum(1 << label for label in set(shown[members].tolist())))
        site = (
            Site((member, labels.anything), None, ())
            if from_right
            else Site((), None, (labels.anything, member))
        )
        marks = marks_in_context([site], labels, shown, counted.astype(np.int32), (0, 0))
        return CompiledConstraint(marks)


def _is_unique(members: Flags, moves: Moves) -> bool:
    """Say whether a word has at most one of these, since it has one head foot."""
    feet = [moves.prosodies[place].foot for place in np.unique(moves.place[members])]
    places = [
        (f.initial, f.final, f.is_head) if f and f.in_head_foot else (False,) * 3 for f in feet
    ]
    return any(map(all, zip(*places, strict=True)))


@dataclass(frozen=True)
class _OnInput(Constraint):
    """One mark for each segment of a class that meets some fate, in a `context` of the input."""

    segments: str = "[]"
    _: KW_ONLY
    context: str = "_"

    is_faithfulness: ClassVar[bool] = True

    def compile(self, setting: Setting) -> CompiledConstraint:
        moves, inventory, _ = setting
        faults = self._faults(moves) & inventory.moves_in(self.segments, moves, moves.input)
        return _in_context(faults.astype(np.int32), self.context, setting, on_output=False)

    @abstractmethod
    def _faults(self, moves: Moves) -> Flags:
        """Mark the moves whose input meets that fate."""


@dataclass(frozen=True)
class Max(_OnInput):
    """One mark for each deleted segment of a class, in a `context` of the input such as "# _"."""

    def _faults(self, moves: Moves) -> Flags:
        return np.asarray(moves.result == 0)


@dataclass(frozen=True)
class Dep(Constraint):
    """One mark for each inserted segment of a class, in a `context` of the output."""

    segments: str = "[]"
    _: KW_ONLY
    context: str = "_"

    is_faithfulness: ClassVar[bool] = True

    def compile(self, setting: Setting) -> CompiledConstraint:
        moves, _, inventory = setting
        inserts = moves.inserts & inventory.moves_in(self.segments, moves, moves.output)
        compiled = _in_context(inserts.astype(np.int32), self.context, setting, on_output=True)
        return compiled._replace(has_focus=False)


@dataclass(frozen=True)
class Ident(Constraint):
    """One mark for each of the features that a segment changes; with `once`, one at most.

    Only segments that go from the class `input` to the class `output` count, and only in the
    `context`, which is read `on` the input or the output.
    """

    features: str | Sequence[str]
    _: KW_ONLY
    input: str = "[]"
    output: str = "[]"
    context: str = "_"
    on: str = "input"
    once: bool = False

    is_faithfulness: ClassVar[bool] = True

    def compile(self, setting: Setting) -> CompiledConstraint:
        moves, table = setting.moves, setting.input.table
        groups = dict.fromkeys((*table.features_named(name),) for name in names_in(self.features))
        if not groups:
            raise FstlearnError("Name at least one feature.")
        counted = setting.input.moves_in(self.input, moves, moves.input)
        counted &= setting.output.moves_in(self.output, moves, moves.result)
        before, after = (table.matrix[side * counted - 1] for side in (moves.input, moves.result))
        changed = [(before != after)[:, np.isin(table.features, g)].any(axis=1) for g in groups]
        counts = np.sum(changed, axis=0).clip(0, 1 if self.once else None)
        on_output = one_of(self.on, ("input", "output"), "side") == "output"
        if not on_output or not counts[moves.held[moves.held >= 0]].any():
            return _in_context(counts, self.context, setting, on_output)
        # A held segment has no place in the output until the move that completes it.
        counts = counts * (moves.output > 0) + counts[moves.held] * (moves.held >= 0)
        return _in_context(counts, self.context, setting, on_output)._replace(has_focus=False)


@dataclass(frozen=True)
class Linearity(_OnInput):
    """One mark for each segment of a class that swaps with the next, in an input `context`."""

    def _faults(self, moves: Moves) -> Flags:
        return np.asarray(moves.operation == MoveType.POSTPONE)


@dataclass(frozen=True)
class Uniformity(_OnInput):
    """One mark for each segment of a class that fuses with the next, in an input `context`."""

    def _faults(self, moves: Moves) -> Flags:
        return np.asarray(moves.operation == MoveType.ABSORB)


def check_constraints(constraints: Sequence[Constraint]) -> None:
    """Refuse an empty list, and two constraints with one name."""
    if not constraints or not all(isinstance(each, Constraint) for each in constraints):
        raise FstlearnError("Give a list with one or more constraints, such as Ban and Max.")
    names = [constraint.name for constraint in constraints]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise FstlearnError(f"Two constraints are named {repeated[0]!r}. Rename one.")


def _in_context(
    counts: Integers, context: str, setting: Setting, on_output: bool
) -> CompiledConstraint:
    moves, inventory = setting.moves, setting.output if on_output else setting.input
    labels = inventory.labels
    left, right = inventory.parse_context(context)
    before, after = (labels.unseen(None, {}, side.names_boundary) for side in (left, right))
    sites = [
        Site(labels.steps(left, bindings, before), None, labels.steps(right, bindings, after))
        for bindings in assignments([*left.classes, *right.classes])
    ]
    shown = inventory.labels_of(moves, moves.output if on_output else moves.input)
    marks = marks_in_context(sites, labels, shown, counts, (before, after))
    return CompiledConstraint(marks, True, left.names_boundary or right.names_boundary)
