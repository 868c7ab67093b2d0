"""Rules that declare no segments, applied to any segments of a repertoire.

What a rule does to a segment depends on that segment alone, so that one machine can do it for all.
A change of features changes the head, and takes off the marks that contradict it.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import dropwhile, takewhile
from typing import NamedTuple

from fstlearn.rules.nearest import nearest_change
from fstlearn.rules.pattern import Bindings
from fstlearn.rules.rule import Rule
from fstlearn.rules.stage import Stage, bound, is_named, layout
from fstlearn.rules.system import RuleSystem
from fstlearn.segments import BOUNDARY, FeatureTable, SegmentClass, Word, normalize
from fstlearn.segments.chart import Chart
from fstlearn.segments.classes import FeatureValues
from fstlearn.segments.marks import add_mark
from fstlearn.segments.repertoire import Repertoire, mark_order
from fstlearn.segments.suprasegmentals import MarkedSegments
from fstlearn.segments.syllables import DOT
from fstlearn.segments.words import PRENASALS, TIE_BARS, decomposed, is_mark, lookalike

# Written where no finite machine could write the right segment. No alphabet has it.
UNCOVERED = "\0"
_USUAL_AFFRICATES = ("t͡s", "d͡z", "t͡ʃ", "d͡ʒ")


def is_derived(rule: Rule, index: int | None) -> bool:
    """Say whether an item of a change is made from a segment of the target, whichever that is."""
    return index is not None and not is_named(rule, index)


def held_places(rule: Rule) -> set[int]:
    """Return the places in the target whose segments a machine must remember for later.

    A segment may have any number of marks, so only a short one can be remembered.
    """
    held, last = set(), -1
    for index in range(len(rule.change)):
        if is_derived(rule, index):
            held |= {place} if (place := rule.source_of(index)) <= last else set()
            last = max(last, place)
    return held


def held_segments(rule: Rule, matched: Sequence[str], unseen: Collection[str]) -> list[int]:
    """Return the same places in what the target matched, which may have boundaries too."""
    held = held_places(rule)
    items = layout(rule, matched, unseen) if held else ()
    return sorted(
        {p for i, p in items if i is not None and p is not None and rule.source_of(i) in held}
    )


class Refeaturing(NamedTuple):
    """A change of values, part of the way through a segment's marks.

    The marks that the changed head has gained wait, each to be written at its place among the
    segment's own.
    """

    gained: str
    waiting: str

    @staticmethod
    def begin(old: str, new: str) -> tuple[str, "Refeaturing"]:
        """Return what is written for a changed head, and the state after it."""
        marks = "".join(takewhile(is_mark, new[:0:-1]))[::-1]
        waiting = "".join(dropwhile(old.__contains__, marks))
        gained = "".join(mark for mark in waiting if mark not in old)
        return new.removesuffix(waiting), Refeaturing(gained, waiting)

    def step(
        self, mark: str, values: FeatureValues, repertoire: Repertoire
    ) -> tuple[str, "Refeaturing"]:
        """Return what is written for a mark, and the state after it."""
        if mark in self.gained + lookalike(self.gained) or repertoire.contradicts(mark, values):
            return "", self
        ready = sum(mark_order(one) <= mark_order(mark) for one in self.waiting)
        return self.waiting[:ready] + mark, Refeaturing(self.gained, self.waiting[ready:])


class OpenRules:
    """A system, and the repertoire in which the segments that it lists or makes are heads."""

    def __init__(self, system: RuleSystem, chart: Chart | None) -> None:
        markings = system.suprasegmentals.markings if system.suprasegmentals else []
        self.system, self.repertoire = system, Repertoire(system.stages[-1].after, chart, markings)
        self.changed_head = cache(self._changed_head)
        self._kin, self._marked = cache(self._kin_of), cache(MarkedSegments)

    def usual_segments(self, listed: Iterable[str]) -> list[str]:
        """Return the likeliest segments beyond some, for a machine that cannot have them all."""
        repertoire, marked = self.repertoire, self.system.stages[0].marked
        table = repertoire.listed
        if any(len(held_places(rule)) > 1 for rule in self.system):
            return []  # The machine has a state for each string that it remembers.
        if marked:
            vowels = marked.table.members(marked.syllabifier.nuclei)
            letters = [symbol for symbol in listed if len(marked.plain(symbol)) == 1]
            bare = [DOT, BOUNDARY]
        else:
            syllabic = table.vowel_feature
            vowels = table.members(SegmentClass(((syllabic, "+"),))) if syllabic else ()
            letters = [symbol for symbol in listed if len(symbol) == 1]
            heads = map(normalize, repertoire.heads)
            bare = [s for s in heads if len(s) == 1 and not is_mark(s) and s != "^"]
        letters += [*map(repertoire.respelt, letters), *_USUAL_AFFRICATES]
        marks = (("", "ː", "\u0303", "\u032f") if s in vowels else ("", "ː", "ʰ") for s in letters)
        segments = (
            add_mark(s, m) if m else s for s, some in zip(letters, marks, strict=True) for m in some
        )
        return [s for s in dict.fromkeys([*segments, *bare]) if s in repertoire]

    def over(self, segments: Iterable[str]) -> RuleSystem:
        """Return the rules for words of these segments of the repertoire."""
        system = self.system
        return _OpenSystem(
            system.blocks,
            self.repertoire.table(segments),
            suprasegmentals=system.suprasegmentals,
            rules=self,
        )

    def changed(self, listed: Stage, segment: str, values: FeatureValues) -> str | None:
        """Return a segment with some values changed at a stage, or None if there is none."""
        repertoire = self.repertoire
        if repertoire.has_values(segment, values):
            return segment
        if not repertoire.is_changeable(segment):
            return UNCOVERED
        head, marks = repertoire.parts(segment)
        if (result := self.changed_head(listed, head, values)) is None:
            return None
        text, state = Refeaturing.begin(head, result)
        for mark in marks:
            written, state = state.step(mark, values, repertoire)
            text += written
        symbol = normalize(text + state.waiting)
        return symbol if symbol in repertoire else UNCOVERED

    def _changed_head(self, listed: Stage, head: str, values: FeatureValues) -> str | None:
        symbol = self.repertoire.heads[head]
        if symbol in listed.before:
            result = listed.changed(symbol, values, {})
        else:
            change = FeatureTable.change if listed.is_exact else nearest_change
            kin, habits = self._kin(_joints(symbol)), self.system.suprasegmentals
            if habits:
                result = self._marked(habits, kin).changed(symbol, dict(values), change)
            else:
                result = change(kin, symbol, dict(values))
        return result and decomposed(self.repertoire.respelt_like(result, head))

    def _kin_of(self, joints: str) -> FeatureTable:
        """Return what an unlisted head may become: one that is put together alike, if any."""
        table, listed = self.repertoire.head_table, self.repertoire.listed
        alike = [symbol for symbol in table if _joints(symbol) == joints]
        return table.restrict([*alike, *listed] if joints else [*listed, *alike])


@cache
def _joints(symbol: str) -> str:
    """Return the tie bar of t͡s, the start of ˀb, ⁿd or mb, the mark in t̠ʃ, or the end of s^y."""
    start = f"^[ˀ{''.join(PRENASALS)}]|^[mɱnɳɲŋ](?=[{PRENASALS['ⁿ']}])"
    return "".join(re.findall(f"{start}|[\u032a\u0320](?=.)|[{TIE_BARS}]|(?<=.)\\^.", symbol))


class OpenStage(Stage):
    """The block of a stage that lists its segments, over some segments of a repertoire."""

    def __init__(self, rules: OpenRules, listed: Stage, segments: Iterable[str]) -> None:
        named = (symbol for rule in listed.block.rules for symbol in rule.symbols)
        table = rules.repertoire.table([*segments, *named])
        super().__init__(listed.block, table, marked=listed.marked, is_literal=listed.is_literal)
        self._rules, self._listed, self._repertoire = rules, listed, rules.repertoire

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """An optional rule must not lose one output of several, so it refuses the whole word."""
        refused = {
            segment
            for rule, bindings in self.instances
            for place in (held_places(rule) if rule.optional else ())
            for segment in self.members(rule.target.classes[place], bindings)
            if not self._repertoire.is_short(segment)
        }
        return tuple(segment for segment in self.before if segment not in refused)

    @cached_property
    def signs(self) -> frozenset[str]:
        """A run of tone letters is a sign only if it is listed, since a machine must know it."""
        return frozenset(s for s in super().signs if decomposed(s) in self._repertoire.heads)

    @cached_property
    def after(self) -> FeatureTable:
        return self._repertoire.table([*self.before, *self.symbols_written(), UNCOVERED])

    def rewrite(self, rule: Rule, bindings: Bindings, matched: Sequence[str]) -> Word:
        can_hold = all(
            self._repertoire.is_short(matched[place])
            for place in held_segments(rule, matched, self.unseen(rule))
        )
        return super().rewrite(rule, bindings, matched) if can_hold else (UNCOVERED,)

    def changed(self, segment: str, values: FeatureValues, bindings: Bindings) -> str | None:
        return self._rules.changed(self._listed, segment, bound(values, bindings))

    def _as_listed(self, segment: str) -> str:
        return self._repertoire.listed_as(segment)

    def members_by_view(
        self, table: FeatureTable, segments: SegmentClass, bindings: Bindings
    ) -> list[Word]:
        return super().members_by_view(table, self._spelt_either_way(segments), bindings)

    def _spelt_either_way(self, segments: SegmentClass) -> SegmentClass:
        if segments.among is None:
            return segments
        parts = [p if isinstance(p, str) else self._spelt_either_way(p) for p in segments.among]
        respelt = [self._repertoire.respelt(part) for part in parts if isinstance(part, str)]
        return replace(segments, among=(*parts, *respelt))


@dataclass(frozen=True)
class _OpenSystem(RuleSystem):
    rules: OpenRules = field(kw_only=True)

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        stages, segments = [], self.features.segments
        for listed in self.rules.system.stages:
            stages.append(OpenStage(self.rules, listed, segments))
            segments = tuple(s for s in stages[-1].after if s != UNCOVERED)
        return tuple(stages)

    @property
    def output_features(self) -> FeatureTable:
        last = super().output_features
        return last.restrict(segment for segment in last if segment != UNCOVERED)
