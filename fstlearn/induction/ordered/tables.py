"""Drafts as the arrays that the kernels read. Each class, change and rule is entered once."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fstlearn.base.arrays import Indices
from fstlearn.induction.drafts import (
    LONGEST,
    OWN_POSITION,
    RIGHT,
    TARGET,
    Change,
    Condition,
    Draft,
    Place,
)
from fstlearn.induction.inventory import (
    BOUNDARIES,
    BOUNDARY_LABEL,
    SEGMENTS,
    LabelArray,
    SegmentInventory,
)
from fstlearn.induction.ordered import kernels
from fstlearn.induction.positions import FIRST_SEGMENT, LABEL_OF_POSITION
from fstlearn.induction.pricing import RuleCode
from fstlearn.machines.decide.passes import Passes, find_two_passes
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.syllabifier import syllabifier_arcs
from fstlearn.segments import VARIABLES, PackedWords

MAX_CONDITIONS = 9
# The compiler must try every assignment to variables that are read from the output.
_MAX_ITERATED_VARIABLES = 6

_from_bytes = partial(np.frombuffer, dtype=np.int32)


class _NumberedRows:
    """An array that grows, with a row for each key."""

    def __init__(self, width: int, dtype: type[np.generic]) -> None:
        self.array: NDArray[Any] = np.zeros((1, width), dtype)
        self._numbers: dict[Hashable, int] = {}

    def number(self, key: Any, make: Callable[[Any], ArrayLike]) -> int:
        if (number := self._numbers.get(key)) is None:
            row = np.asarray(make(key))
            number = self._numbers[key] = len(self._numbers)
            if number == len(self.array):
                self.array = np.concatenate([self.array, np.zeros_like(self.array)])
            self.array[number, : len(row)] = row
        return number


class RuleTables:
    """Numbers, prices and applies the rules that a search tries.

    `bits(draft)` is a rule's length, which is infinite for one that cannot be written or compiled.
    `place(place)` gives the columns of a place.
    """

    def __init__(self, inventory: SegmentInventory, code: type[RuleCode] = RuleCode) -> None:
        self.inventory, self.code = inventory, code(inventory)
        width = kernels.CONDITIONS + kernels.CONDITION_WIDTH * MAX_CONDITIONS
        self._rules = _NumberedRows(width, np.int64)
        self._vectors = _NumberedRows(inventory.size, np.int32)
        # A change counts its features, up to two. So does a whole segment.
        self._change_sizes = np.clip(inventory.distances, 1, 2)
        # Filling in an archiphoneme counts one, since the kernels take 0 for no change at all.
        self._change_sizes[inventory.as_mask(inventory.archiphonemes)] = 1
        self._change_sizes[0] = self._change_sizes[:, 0] = 2
        np.fill_diagonal(self._change_sizes, 0)
        self._steps = np.zeros((0, 1), np.int32)
        self._trusted = 0
        self._syllabifier = -1
        if passes := _syllabifier_passes(inventory):
            self._syllabifier = self._rules.number(
                "syllabifier", lambda _: self._machine_row(passes)
            )
        self.bits = cache(self._bits)
        self._signature, self.place = cache(self._signature_of), cache(self._place)

    @property
    def arrays(self) -> kernels.RuleArrays:
        """The arrays of every rule numbered so far."""
        compared = self._change_sizes, self.inventory.edit_costs
        machines = self._steps, self._syllabifier
        return kernels.RuleArrays(self._rules.array, self._vectors.array, *compared, *machines)

    def trust(self, passes: Passes) -> Draft:
        """Return a draft that costs nothing, and does what some machines do to the labels."""
        self._trusted += 1
        draft = Draft(Change(), 0, trusted=self._trusted)
        self._rules.number(draft, lambda _: self._machine_row(passes))
        return draft

    def _machine_row(self, passes: Passes) -> list[int]:
        row, width = [0, kernels.BY_MACHINE, -1, -1], self.inventory.size
        for machine, right_to_left in passes.steps:
            first, steps = len(self._steps), _as_steps(machine, width)
            steps[:, 0] += first
            longest = max(steps.shape[1], self._steps.shape[1])
            self._steps = np.vstack(
                [np.pad(x, ((0, 0), (0, longest - x.shape[1]))) for x in (self._steps, steps)]
            )
            row += [first, right_to_left]
            width = max((label for text in machine.strings for label in text), default=0) + 1
        row[kernels.END] = len(row)
        return row

    def number(self, draft: Draft) -> int:
        """Return the row of a rule whose length is finite."""
        return self._rules.number(draft, self._row)

    def numbers(self, drafts: Sequence[Draft]) -> Indices:
        """Return the rows of some rules."""
        return np.array([self.number(draft) for draft in drafts], dtype=np.int64)

    def _place(self, place: Place, is_reversed: bool = False) -> list[int]:
        offset = -place.offset if is_reversed else place.offset
        reads = kernels.POSITION if place.holds_position else place.on_output * kernels.OUTPUT
        return [offset, self._class(place.counted), reads]

    def derive(self, rules: Sequence[Draft], words: PackedWords) -> PackedWords:
        """Return what ordered rules make of some words, with their boundaries still in."""
        derived = kernels.derive(self.numbers(rules), self.arrays, words.labels, words.offsets)
        return PackedWords(*derived[:2])

    def _bits(self, draft: Draft) -> float:
        if draft.trusted:
            return 0.0
        classes, agreements = draft.spelt_out(self.inventory), draft.agreements
        variables = len(draft.change.copied) + sum(len(c.features) for c in agreements)
        is_writable = (
            all(classes.values())
            and draft.target
            and len(classes) + len(agreements) <= MAX_CONDITIONS
            and variables <= (_MAX_ITERATED_VARIABLES if draft.written_side else len(VARIABLES))
            and (
                draft.change.reads
                or {TARGET, OWN_POSITION}.isdisjoint([*draft.bound_places, *classes])
            )
            and all(can_ask(draft.change, place) for place in classes)
        )
        return self.code.draft_bits(draft) if is_writable else inf

    def _class(self, labels: int) -> int:
        return self._vectors.number(labels, self.inventory.as_mask)

    def _results(self, key: tuple[Change, int]) -> list[int]:
        change, item = key
        case, written = self.code.effects.of(change)
        numbers = [self._vectors.number(row.tobytes(), _from_bytes) for row in written[:, :, item]]
        return [numbers[number] for number in case.tolist()]

    def _row(self, draft: Draft) -> list[int]:
        # A rule that reads its output on the right runs on the reversed word.
        change, side = draft.change, draft.written_side
        classes = sorted(draft.spelt_out(self.inventory).items(), key=lambda c: c[1].bit_count())
        conditions = [*(Condition(*entry) for entry in classes), *draft.agreements]
        target = draft.target & self.code.altered(change) & SEGMENTS
        needed = [target] * bool(change.reads) + [
            x for place, x in classes if not (place.on_output or place.holds_position)
        ]
        # A deletion writes one item, which is nothing.
        origins = [max(-label - 1, 0) for label in change.writes or (0,)]
        results = [self._vectors.number((change, n), self._results) for n in range(len(origins))]
        origins, results = (x[::-1] if side > 0 else x for x in (origins, results))
        unused = [0] * (LONGEST - len(origins))
        row = [
            kernels.CONDITIONS + kernels.CONDITION_WIDTH * len(conditions),
            change.reads,
            *[*map(self._signature, needed), -1, -1][:2],
            self._class(target),
            all(place.tier != BOUNDARIES for place, _ in classes),
            side,
            any(place.holds_position for place, _ in classes),
            len(origins),
            *(results + unused + origins + unused),
            *self.place(change.source, side > 0),
        ]
        for place, labels, features, partner in conditions:
            codes = self._vectors.number(features, self.inventory.value_codes) if features else -1
            row += [*self.place(place, side > 0), self._class(labels), codes]
            row += self.place(partner, side > 0)
        return row

    def _signature_of(self, labels: int) -> int:
        folded, labels = 0, labels & (1 << self.inventory.size) - 1
        while labels:
            labels, low = divmod(labels, 1 << kernels.SIGNATURE_BITS)
            folded |= low
        return folded


def can_ask(change: Change, place: Place) -> bool:
    """Say whether a rule can look at a place. Past a long target, it has only the window."""
    return change.reads < 2 or place.side != RIGHT or place == Place(place.offset)


def _syllabifier_passes(inventory: SegmentInventory) -> Passes | None:
    """Return what turns the labels of a word, unknown ones too, into those of their positions."""
    if not inventory.marked:
        return None
    tactics = inventory.marked.phonotactics(inventory.labelled_table.covering(["\0"]))
    labels = [BOUNDARY_LABEL, *range(FIRST_SEGMENT, inventory.size)]
    return find_two_passes(syllabifier_arcs(tactics, labels, LABEL_OF_POSITION.tolist()).to_fst())


def _as_steps(machine: Subsequential, width: int) -> LabelArray:
    """Return a first step, and then each state's for every label. One with no arc is skipped."""
    arcs, texts = machine.arcs, [*machine.strings, machine.initial]
    strings = np.zeros((len(texts), max(map(len, texts)) + 1), np.int32)
    for row, text in zip(strings, texts, strict=True):
        row[: len(text)] = text
    steps = np.zeros((1 + machine.num_states * width, 1 + strings.shape[1]), np.int32)
    steps[1:, 0] = 1 + np.arange(len(steps) - 1) // width * width
    ends = np.flatnonzero(arcs.is_final)
    cells = np.concatenate([[0], 1 + arcs.source * width + arcs.ilabel, 1 + ends * width])
    steps[cells, 0] = 1 + width * np.concatenate([[arcs.start], arcs.target, ends])
    steps[cells, 1:] = strings[np.concatenate([[-1], arcs.olabel, arcs.final[ends]]).astype(int)]
    return steps
