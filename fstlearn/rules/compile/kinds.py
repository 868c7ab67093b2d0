"""The kinds of segment that a block tells apart, among all those of a repertoire."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pynini

from fstlearn.base.arrays import Flags
from fstlearn.machines.explorer import explore
from fstlearn.rules.compile.tape import Tape
from fstlearn.rules.open_system import held_places, is_derived
from fstlearn.rules.pattern import symbols_in
from fstlearn.rules.stage import Stage, bound, is_named
from fstlearn.segments import BOUNDARY, FeatureTable, SegmentClass
from fstlearn.segments.classes import FeatureValues
from fstlearn.segments.repertoire import Repertoire
from fstlearn.segments.syllables import is_sign

# A column that says whether a segment has any value at all, as [0back] asks.
_HAS_FEATURES = ""


class _Seen(NamedTuple):
    """What a block can see of a segment so far.

    `name` is its symbol if a rule names it, "" if a machine can remember it, and otherwise None.
    """

    name: str | None
    values: tuple[str, ...]


class Kinds:
    """An automaton that follows the values that a block looks at, through a segment's marks."""

    def __init__(self, listed: Stage, tape: Tape) -> None:
        self._tape, repertoire, rules = tape, tape.repertoire, listed.block.rules
        classes = [segments for rule in rules for segments in rule.matched_classes]
        changed = [feature for rule in rules for item in rule.change for feature, _ in item.values]
        self._listed = listed
        prosodic, signs = _prosodic(listed, repertoire)
        asked = [*(f for segments in classes for f in segments.features), *changed, *prosodic]
        features = [*dict.fromkeys(f for f in asked if f in listed.before.features), _HAS_FEATURES]
        named = {BOUNDARY, *(symbol for rule in rules for symbol in rule.symbols)}
        holds = any(map(held_places, rules))
        self._unnamed = set() if holds else set(signs) - named
        named.update(signs)

        def relevant(values: dict[str, str]) -> tuple[str, ...]:
            flag = {_HAS_FEATURES: "+"} if set(values.values()) - {"0"} else {}
            return tuple((values | flag).get(feature, "") for feature in features)

        marks: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for mark, effect in repertoire.marks.items():
            marks[relevant(effect)].append(tape.label[mark])

        def moves(state: _Seen | None) -> Iterator[tuple[int, int, _Seen | None]]:
            if state is None:
                for head, label in tape.head_label.items():
                    symbol, name = (
                        repertoire.heads[head],
                        "" if holds and repertoire.is_short(head) else None,
                    )
                    values = relevant(repertoire.head_table[symbol])
                    yield label, label, _Seen(symbol if symbol in named else name, values)
            elif state.name != BOUNDARY:
                for effect, labels in marks.items():
                    after = _Seen(None, tuple(map(_first, effect, state.values)))
                    yield from ((label, label, after) for label in labels)

        self._arcs, states = explore(None, moves)
        self._seen = [state for state in states if state]
        rows = {seen.name or f"\0{n}": seen.values for n, seen in enumerate(self._seen)}
        self._stage = Stage(listed.block, FeatureTable(features, rows))

    def __iter__(self) -> Iterator[pynini.Fst]:
        """Yield the acceptor of each kind: the segments that are in just the same classes."""
        table, instances = self._stage.before, self._stage.instances
        classes = [(c, bindings) for rule, bindings in instances for c in rule.matched_classes]
        views = (
            members for pair in classes for members in self._stage.members_by_view(table, *pair)
        )
        masks: list[list[object]] = [
            [name in members for name in table] for members in dict.fromkeys(map(frozenset, views))
        ]
        if marked := self._listed.marked:
            if self._listed.syllable_features:
                masks.append(marked.phonotactics(table).kinds()[1:].tolist())
            masks += table.matrix.T[np.isin(table.features, _inherited(self._listed))].tolist()
        numbers: dict[object, int] = {}
        # A sign or letter that only syllables know by name needs no kind of its own.
        names = (
            is_sign(seen.name) or None if seen.name in self._unnamed else seen.name
            for seen in self._seen
        )
        keys = zip(names, *masks, strict=True)
        kinds = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        acceptors = (self._acceptor(kinds == number) for number in numbers.values())
        return (acceptor for acceptor in acceptors if acceptor.num_states())

    @property
    def num_changes(self) -> int:
        """How many different sets of values the block gives to segments. Each needs a machine."""
        changes = {
            bound(item.values, bindings)
            for rule, bindings in self._stage.instances
            for index, item in enumerate(rule.change)
            if item.values and is_derived(rule, index)
        }
        return len(changes)

    def having(self, values: FeatureValues) -> pynini.Fst:
        """Return the acceptor of the segments that have some values."""
        return self._acceptor(self._stage.before.mask(SegmentClass(values)))

    def _acceptor(self, chosen: Flags) -> pynini.Fst:
        final = np.where(np.append(False, chosen), 0, np.inf)
        return self._tape.having(replace(self._arcs, final=final).to_fst().minimize())


def _first(new: str, old: str) -> str:
    return new or old


def _inherited(listed: Stage) -> list[str]:
    """A vowel that a change names takes the stress and tone of the one that it replaces."""
    names = any(is_named(rule, n) for rule in listed.block.rules for n in range(len(rule.change)))
    if not (listed.marked and names) or listed.is_literal:
        return []
    return [f for marking in listed.marked.suprasegmentals.markings for f in marking.features]


def _prosodic(listed: Stage, repertoire: Repertoire) -> tuple[list[str], list[str]]:
    """Return the features and the symbols that syllables, stress and tone depend on."""
    if not (marked := listed.marked):
        return [], []
    classes = marked.syllabifier.classes(listed.before) if listed.syllable_features else []
    features = [*_inherited(listed), *(f for segments in classes for f in segments.features)]
    letters = (s for s in repertoire.listed if not repertoire.listed.has_features(s))
    symbols = [*filter(is_sign, repertoire.heads), *letters, *symbols_in(classes)]
    return features, symbols
