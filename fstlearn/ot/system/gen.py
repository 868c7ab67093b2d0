"""GEN: what may be done to an input, as a set of moves and an acceptor of their orders."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, distinct_rows
from fstlearn.base.errors import FstlearnError
from fstlearn.machines.graphs import cycle_through, cyclic_arcs
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.candidates.moves import Moves, Role
from fstlearn.ot.candidates.violations import Marks, ViolationArcs
from fstlearn.ot.system.inventory import Inventory, names_in, texts_in
from fstlearn.ot.system.places import defining
from fstlearn.segments import Alphabet

_MARGIN = r"((?:C\*?|\(C\))*)"


@dataclass(frozen=True)
class Gen:
    """What GEN may do besides keeping a segment. Classes are written as in rules.

    change      features whose values may change; True lets any segment become any other
    replace     classes within each of which any segment may become any other
    delete      True, or the class that may be deleted
    insert      the segments that may be inserted; True for all
    syllables   a template such as (C)V(C) or C*VC*, which every output must be parsed into
    nucleus     the class that V stands for; the default is [+syllabic]
    margin      the class that C stands for; the default is all that cannot be a nucleus
    """

    change: bool | str | Sequence[str] = False
    replace: str | Sequence[str] = ()
    delete: bool | str = False
    insert: bool | str | Sequence[str] = False
    syllables: str | None = None
    nucleus: str | None = None
    margin: str | None = None

    def moves(self, inventory: Inventory) -> Moves:
        """Return every move that is allowed, the faithful ones first."""
        alphabet = Alphabet(inventory.table.segments)
        boundary, end = len(alphabet), len(alphabet) + 1
        allowed = np.zeros((boundary, boundary), np.bool_)
        allowed[1:, 1:] = self._changes(inventory)
        with defining("gen", "delete"):
            delete = self.delete
            allowed[1:, 0] = delete if isinstance(delete, bool) else inventory.segments_in(delete)
        with defining("gen", "insert"):
            allowed[0, 1:] = self._insertions(alphabet.symbols[:-1])
        roles = self._roles(inventory)
        rows = [
            (read, written, role)
            for read, written in sorted(np.argwhere(allowed).tolist(), key=lambda m: m[0] != m[1])
            for role in roles[written]
        ]
        rows += [(boundary, boundary, Role.NONE), (end, end, Role.NONE)]
        return Moves(alphabet, *np.array(rows, np.int32).T)

    def _changes(self, inventory: Inventory) -> Flags:
        table = inventory.table
        differs = table.matrix[:-1, None] != table.matrix[:-1]
        allowed = np.eye(len(differs), dtype=np.bool_)
        if isinstance(self.change, bool):
            allowed |= self.change
        else:
            with defining("gen", "change"):
                free = np.isin(table.features, [*map(table.feature_named, names_in(self.change))])
                for feature in np.flatnonzero(free):
                    if not (differs[..., feature] & ~differs[..., ~free].any(axis=-1)).any():
                        raise FstlearnError(
                            f"No segment can change {table.features[feature]} and keep the "
                            "features not listed here. List those that change with it, add the "
                            "segments that it would make, or use `replace`."
                        )
            allowed |= differs.any(axis=-1) & ~differs[..., ~free].any(axis=-1)
        with defining("gen", "replace"):
            for text in texts_in(self.replace):
                members = inventory.segments_in(text)
                allowed |= members[:, None] & members
        return allowed

    def _insertions(self, segments: Sequence[str]) -> list[bool]:
        if isinstance(self.insert, bool):
            return [self.insert] * len(segments)
        listed = names_in(self.insert)
        if unknown := [segment for segment in listed if segment not in segments]:
            raise FstlearnError(f"{unknown[0]!r} is not one of the segments. Add it to them.")
        return [segment in listed for segment in segments]

    def _roles(self, inventory: Inventory) -> list[list[Role]]:
        """Return the roles that each output label can have."""
        if self.syllables is None:
            if self.nucleus or self.margin:
                with defining("gen", "nucleus" if self.nucleus else "margin"):
                    raise FstlearnError('This needs a template too, such as syllables = "C*VC*".')
            return [[Role.NONE]] * len(inventory.table)
        with defining("gen", "nucleus" if self.nucleus else "syllables"):
            nuclei = inventory.segments_in(self.nucleus or "[+syllabic]")
        with defining("gen", "margin"):
            margins = inventory.segments_in(self.margin) if self.margin else ~nuclei
        return [[Role.NONE]] + [
            [Role.NUCLEUS] * is_nucleus + [Role.ONSET, Role.CODA] * is_margin
            for is_nucleus, is_margin in zip(nuclei.tolist(), margins.tolist(), strict=True)
        ]

    def orders(self, moves: Moves, sees_boundary: bool) -> Marks:
        """Return the acceptor of the strings of moves that are candidates.

        Each candidate has one spelling: deletions come before insertions in the same gap, and so
        does a boundary unless some constraint can tell the difference.
        """
        with defining("gen", "syllables"):
            template = _Template.parse(self.syllables or "V")
        passes = (moves.output == 0) | (moves.input == moves.boundary) & (not sees_boundary)
        traits = np.column_stack([moves.role, moves.input == 0, passes, moves.input == moves.end])
        first, kind = distinct_rows(traits)
        kinds = traits[first].tolist()

        def step(state: _Parse, move: int) -> Iterator[tuple[_Parse | None, int]]:
            place, has_inserted = state
            role, inserts, comes_first, ends = kinds[move]
            if ends:
                if template.is_complete(place):
                    yield None, 0
            elif not (comes_first and has_inserted) and (to := template.after(place, Role(role))):
                yield (to, bool(inserts)), 0

        return Marks(
            kind, ViolationArcs.explore((_InSyllable(Role.NONE, 0), False), len(kinds), step)
        )


class _InSyllable(NamedTuple):
    """The margin being read, and its length so far. After a nucleus comes a coda of length 0."""

    margin: Role
    length: int


_Parse = tuple[_InSyllable, bool]


class _Margin(NamedTuple):
    least: int
    most: float

    @classmethod
    def parse(cls, text: str) -> "_Margin":
        most = math.inf if "*" in text else text.count("C")
        return cls(text.count("C") - text.count("(") - text.count("*"), most)

    def longer(self, margin: Role, length: int) -> _InSyllable | None:
        if length >= self.most:
            return None
        return _InSyllable(
            margin, min(length + 1, self.least) if self.most == math.inf else length + 1
        )


class _Template(NamedTuple):
    onset: _Margin
    coda: _Margin

    @classmethod
    def parse(cls, text: str) -> "_Template":
        match = re.fullmatch(f"{_MARGIN}V{_MARGIN}", text.replace(" ", ""))
        if not match:
            raise FstlearnError(
                f"Cannot read the template {text!r}. Write one V with C, (C) or C* on either "
                "side, as in (C)V(C)."
            )
        return cls(_Margin.parse(match[1]), _Margin.parse(match[2]))

    def is_complete(self, place: _InSyllable) -> bool:
        return not place.margin or (place.margin == Role.CODA and place.length >= self.coda.least)

    def after(self, place: _InSyllable, role: Role) -> _InSyllable | None:
        if role == Role.NONE:
            return place
        if role == Role.CODA:
            return self.coda.longer(role, place.length) if place.margin == role else None
        if place.margin != Role.ONSET and not self.is_complete(place):
            return None
        length = place.length if place.margin == Role.ONSET else 0
        if role == Role.ONSET:
            return self.onset.longer(role, length)
        return _InSyllable(Role.CODA, 0) if length >= self.onset.least else None


def check_insertion(machine: CandidateMachine, faithfulness: Sequence[bool]) -> None:
    """Refuse a segment that only its context ever penalizes, and insertions that repeat freely.

    Unless insertion has a price, a word could have endless optima.
    """
    arcs = np.flatnonzero(machine.reads == 0)
    segments, violations = machine.olabel[arcs], machine.violations[arcs]
    is_free = ~violations.any(axis=1)
    has_dep = violations[:, np.array(faithfulness)].any(axis=1)
    if unpenalized := np.setdiff1d(segments[is_free], segments[has_dep]).tolist():
        raise _free_insertion(machine, unpenalized[:1], "")
    free = machine.arcs.select(arcs[is_free])
    for arc in np.flatnonzero(cyclic_arcs(free))[:1].tolist():
        cycle = segments[is_free][cycle_through(free, arc)]
        raise _free_insertion(machine, cycle.tolist(), " over and over")


def _free_insertion(machine: CandidateMachine, labels: list[int], manner: str) -> FstlearnError:
    segments = machine.moves.alphabet.decode(labels)
    return FstlearnError(
        f"No constraint penalizes inserting {' '.join(segments)!r}{manner}. Add a Dep constraint "
        f"that covers {segments[0]!r} everywhere, or do not let GEN insert it."
    )
