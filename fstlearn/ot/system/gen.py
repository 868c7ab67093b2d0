"""GEN: what may be done to an input, as a set of moves and an acceptor of their orders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from fstlearn.base.arrays import Flags
from fstlearn.base.errors import FstlearnError
from fstlearn.machines.graphs import cycle_through, cyclic_arcs
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.candidates.moves import NOTATIONS, SIGNS, Moves
from fstlearn.ot.candidates.prosody import FOOT_PLACES, Prosody
from fstlearn.ot.candidates.violations import Marks
from fstlearn.ot.system.feet import foot_orders, sign_orders
from fstlearn.ot.system.inventory import Inventory, names_in, texts_in
from fstlearn.ot.system.neighbours import MoveRow, fusing_moves, neighbour_orders, swapping_moves
from fstlearn.ot.system.places import defining
from fstlearn.ot.system.syllables import maximal_onset_orders, template_orders, weight_orders
from fstlearn.ot.tableaux.strata import one_of
from fstlearn.segments import Alphabet, SegmentClass
from fstlearn.segments.markings import Marking
from fstlearn.segments.syllables import Phonotactics, Role, Syllabifier

MAXIMAL = "maximal"


@dataclass(frozen=True)
class Gen:
    """What GEN may do besides keeping a segment. Classes are written as in rules.

    change      features whose values may change; True lets any segment become any other
    replace     classes within each of which any segment may become any other
    delete      True, or the class that may be deleted
    insert      the segments that may be inserted; True for all
    syllables   a template such as (C)V(C) or C*VC*, which outputs are parsed into in every way; or
                "maximal" for the one parse with the longest onsets, as in rules
    nucleus     the class that V stands for; the default is [+syllabic]
    margin      the class that C stands for; the default is all that cannot be a nucleus
    onsets      for "maximal", the clusters that may begin a syllable, such as "[-son] [+lat]"
    diphthongs  for "maximal", the pairs of vowels that share a syllable
    heavy       True, or the class of what makes a syllable heavy; True is a long vowel or a coda
    feet        True builds feet and gives stress. Without `syllables`, each segment is a syllable
    stress      how stress is written, such as "accent"; the default is "digit without 0"
    reorder     True, or pairs of classes such as "C [+son]": two such neighbours may swap places
    fuse        True, or such pairs: two neighbours may become one, with features from either
    """

    change: bool | str | Sequence[str] = False
    replace: str | Sequence[str] = ()
    delete: bool | str = False
    insert: bool | str | Sequence[str] = False
    syllables: str | None = None
    nucleus: str | None = None
    margin: str | None = None
    onsets: str | Sequence[str] | None = None
    diphthongs: str | Sequence[str] = ()
    heavy: bool | str = False
    feet: bool = False
    stress: str | None = None
    reorder: bool | str | Sequence[str] = False
    fuse: bool | str | Sequence[str] = False

    @property
    def changes_nothing(self) -> bool:
        """Whether GEN only adds structure, so that an output shows its input."""
        edits = self.change, self.replace, self.delete, self.insert, self.reorder, self.fuse
        return not any(edits)

    @property
    def allows_ties(self) -> bool:
        """Whether ranking accepts, by default, an observed output that ties with another.

        Rival repairs often tie for want of a constraint, but a pattern of stress must be exact.
        """
        return not self.feet

    @property
    def prosodies(self) -> tuple[Prosody, ...]:
        """The places that an output segment can have."""
        if self.syllables is None and not self.feet:
            return (Prosody(),)
        feet = FOOT_PLACES if self.feet else (None,)
        weights = (False, True) if self.heavy else (None,)
        nuclei = tuple(Prosody(Role.NUCLEUS, foot, heavy) for foot in feet for heavy in weights)
        if self.syllables is None:
            return nuclei
        return (*nuclei, Prosody(Role.ONSET), Prosody(Role.CODA))

    def check(self) -> None:
        """Refuse a setting that would do nothing without another."""
        has_syllables, is_maximal = self.syllables is not None, self.syllables == MAXIMAL
        needs = [
            ("nucleus heavy", has_syllables, 'a template too, such as syllables = "C*VC*"'),
            (
                "margin",
                has_syllables and not is_maximal,
                'a template too, such as syllables = "C*VC*"',
            ),
            ("onsets diphthongs", is_maximal, f'syllables = "{MAXIMAL}"'),
            ("stress", self.feet, "feet = true"),
        ]
        for names, is_met, wanted in needs:
            for name in names.split():
                if getattr(self, name) and not is_met:
                    with defining("gen", name):
                        raise FstlearnError(f"This needs {wanted}.")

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
        prosodies = tuple(dict.fromkeys([Prosody(), *self.prosodies]))
        places = [
            [place for place, prosody in enumerate(prosodies) if prosody.role in roles]
            for roles in self._roles(inventory)
        ]
        rows = [
            MoveRow(read, written, place)
            for read, written in sorted(np.argwhere(allowed).tolist(), key=lambda m: m[0] != m[1])
            for place in places[written]
        ]
        rows += list(swapping_moves(rows, self._swaps(inventory)))
        with defining("gen", "fuse"):
            rows += fusing_moves(_pairs(self.fuse, inventory), allowed, places, inventory.table)
        marking = self._marking()
        if marking and marking.notation == "before syllable":
            rows += [MoveRow(0, 0, prosodies.index(Prosody(Role.ONSET)), sign) for sign in SIGNS]
        rows += [MoveRow(boundary, boundary, 0), MoveRow(end, end, 0)]
        reads, results, where, operations, back = np.array(rows, np.int32).T
        held = np.where(back > 0, np.arange(len(rows)) - back, -1)
        has_dots = self.syllables is not None
        return Moves(
            alphabet, prosodies, has_dots, marking, reads, results, where, operations, held
        )

    def _swaps(self, inventory: Inventory) -> Flags:
        with defining("gen", "reorder"):
            pairs = _pairs(self.reorder, inventory)
        return pairs & ~np.eye(len(pairs), dtype=np.bool_)

    def _changes(self, inventory: Inventory) -> Flags:
        table = inventory.table
        differs = table.matrix[:-1, None] != table.matrix[:-1]
        allowed = np.eye(len(differs), dtype=np.bool_)
        if isinstance(self.change, bool):
            allowed |= self.change
        else:
            with defining("gen", "change"):
                names = names_in(self.change)
                groups = [np.isin(table.features, table.features_named(name)) for name in names]
                free = np.any([np.zeros(len(table.features), np.bool_), *groups], axis=0)
                for name, group in zip(names, groups, strict=True):
                    if not differs[~differs[..., ~free].any(axis=-1)][:, group].any():
                        raise FstlearnError(
                            f"No segment can change {name} and keep the "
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
            table = inventory.table
            syllabic = table.find_feature("syllabic")
            if self.feet and syllabic and any(table.value(s, syllabic) == "-" for s in table):
                with defining("gen", "feet"):
                    raise FstlearnError('Feet need syllables. Add syllables = "maximal", or such.')
            return [[Role.NONE]] + [[Role.NUCLEUS if self.feet else Role.NONE]] * (len(table) - 1)
        nuclei = inventory.table.mask(self._nuclei(inventory))[:-1]
        with defining("gen", "margin"):
            margins = inventory.segments_in(self.margin) if self.margin else ~nuclei
        codas = margins | bool(self.diphthongs)
        roles = Role.NUCLEUS, Role.ONSET, Role.CODA
        flags = np.column_stack([nuclei, margins, codas]).tolist()
        return [[Role.NONE], *(list(compress(roles, row)) for row in flags)]

    def _nuclei(self, inventory: Inventory) -> SegmentClass:
        with defining("gen", "nucleus" if self.nucleus else "syllables"):
            return inventory.parse_class(self.nucleus or "[+syllabic]")

    def _marking(self) -> Marking | None:
        if not self.feet:
            return None
        with defining("gen", "stress"):
            notation = one_of(self.stress or "digit without 0", NOTATIONS, "notation")
        is_bare = notation == "before syllable" and self.syllables is None
        return Marking("before vowel" if is_bare else notation)

    def _phonotactics(self, inventory: Inventory) -> Phonotactics:
        syllabifier = Syllabifier.for_table(inventory.table, self._nuclei(inventory))
        if isinstance(self.heavy, str):
            in_roles = Inventory(inventory.table, inventory.classes, [*map(Prosody, Role)][1:])
            with defining("gen", "heavy"):
                syllabifier = replace(syllabifier, heavy=in_roles.parse_class(self.heavy))
        if self.onsets is not None:
            with defining("gen", "onsets"):
                syllabifier = replace(syllabifier, onsets=inventory.clusters(self.onsets))
        with defining("gen", "diphthongs"):
            syllabifier = replace(syllabifier, diphthongs=inventory.clusters(self.diphthongs, 2))
        return Phonotactics(syllabifier, inventory.table)

    def orders(self, moves: Moves, inventory: Inventory, sees_boundary: bool) -> Marks:
        """Return the acceptor of the strings of moves that are candidates."""
        is_maximal = self.syllables == MAXIMAL
        with defining("gen", "syllables"):
            template = "C*VC*" if is_maximal else self.syllables or "V"
            orders = template_orders(template, moves, sees_boundary)
        if is_maximal:
            orders = orders.within(maximal_onset_orders(self._phonotactics(inventory), moves))
        if self.heavy:
            orders = orders.within(weight_orders(self._phonotactics(inventory), moves))
        if self.feet:
            orders = orders.within(foot_orders(moves))
        if np.isin(moves.operation, SIGNS).any():
            orders = orders.within(sign_orders(moves))
        if self.reorder or self.fuse:
            with defining("gen", "reorder" if self.reorder else "fuse"):
                orders = orders.within(neighbour_orders(moves, self._swaps(inventory)))
        return orders


def _pairs(setting: bool | str | Sequence[str], inventory: Inventory) -> Flags:
    """Say of each two labels whether a setting such as "[+nasal] C" takes them in that order."""
    size = len(inventory.table)
    pairs = np.zeros((size, size), np.bool_)
    pairs[1:, 1:] = setting if isinstance(setting, bool) else inventory.pairs_in(setting)
    return pairs


def check_insertion(machine: CandidateMachine, faithfulness: Sequence[bool]) -> None:
    """Refuse a segment that only its context ever penalizes, and insertions that repeat freely.

    Unless insertion has a price, a word could have endless optima.
    """
    arcs = np.flatnonzero(machine.moves.inserts[machine.arcs.move])
    segments, violations = machine.moves.output[machine.arcs.move[arcs]], machine.violations[arcs]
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
