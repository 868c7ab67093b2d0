"""Rules applied to one word at a time, as by hand.

This is the definition of what rules mean: the compiled machines are tested against it. It also
gives derivations, which a composed machine has forgotten.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.rules.pattern import Bindings, Pattern
from fstlearn.rules.prosodic.syllabified import syllabified
from fstlearn.rules.rule import Context, Rule, chances
from fstlearn.rules.stage import MOST_PASSED_OVER, Stage
from fstlearn.rules.system import RuleSystem
from fstlearn.segments import BOUNDARY, SegmentClass, Word

# How many symbols are read at a slot, what is written for them, and by what rule.
_Way = tuple[int, Word, tuple[Rule, ...]]


class DerivationStep(NamedTuple):
    """The rules of a block that applied to a word, and the form after them."""

    rules: tuple[Rule, ...]
    form: Word


def derive(system: RuleSystem, word: Sequence[str]) -> list[Word]:
    """Return the form after each block. Optional rules apply where they can, or usually do."""
    return [step.form for step in derivation_steps(system, word)]


def derivation_steps(system: RuleSystem, word: Sequence[str]) -> list[DerivationStep]:
    """Return what each block does to a word. Each form is written as an output would be."""
    steps, form, stages = [], tuple(word), system.stages
    writers = list(takewhile(lambda stage: stage.is_literal, stages[::-1]))[::-1]
    for stage in takewhile(lambda stage: stage.is_literal, stages):
        form, _ = next(_Pass(stage, form).outputs())
    for block, stage in zip(system.blocks, system.rule_stages, strict=True):
        shown, applied = form, _ = next(_Pass(stage, form).outputs())
        for writer in writers:
            shown, _ = next(_Pass(writer, shown).outputs())
        pairs = zip(block.rules, stage.block.rules, strict=True)
        steps.append(DerivationStep(tuple(rule for rule, own in pairs if own in applied), shown))
    return steps


def all_outputs(system: RuleSystem, word: Sequence[str]) -> set[Word]:
    """Return every output that the optional rules allow."""
    forms = {tuple(word)}
    for stage in system.stages:
        outputs = (output for form in forms for output, _ in _Pass(stage, form).outputs())
        found = list(islice(outputs, limits.DERIVATIONS + 1))
        if len(found) > limits.DERIVATIONS:
            raise BudgetError(f"{' '.join(word)!r} has over {limits.DERIVATIONS:,} derivations.")
        forms = set(found)
    return forms


def _merge_boundaries(word: Sequence[str]) -> Word:
    if BOUNDARY not in word:
        return tuple(word)
    return tuple(s for i, s in enumerate(word) if not (i and s == word[i - 1] == BOUNDARY))


class _Pass:
    """One block's pass over one word.

    The word is kept in the order in which it is read. Even slots are its gaps, and odd slots its
    segments.
    """

    def __init__(self, stage: Stage, word: Sequence[str]) -> None:
        self.stage = syllabified(stage)
        self.right_to_left = stage.block.right_to_left
        self.order = slice(None, None, -1 if self.right_to_left else 1)
        self.word = self.stage.parsed(_merge_boundaries(word))[self.order]
        # Most segments begin no target, and most blocks insert nothing.
        targets = [(rule.target.classes[self.order], b) for rule, b in self.stage.instances]
        firsts = [self.stage.members(classes[0], b) for classes, b in targets if classes]
        self._open_slots = {
            *(range(0, 2 * len(self.word) + 1, 2) if len(firsts) < len(targets) else ()),
            *(2 * at + 1 for first in firsts for at, s in enumerate(self.word) if s in first),
        }

    def outputs(self) -> Iterator[tuple[Word, tuple[Rule, ...]]]:
        """Yield the output of each derivation, and the rules that applied in it."""
        open_paths: list[tuple[int, Word, tuple[Rule, ...]]] = [(0, (), ())]
        while open_paths:
            slot, written, applied = open_paths.pop()
            while slot <= 2 * len(self.word) and slot not in self._open_slots:
                written += self.word[slot // 2 : (slot + 1) // 2]
                slot += 1
            written = _merge_boundaries(written)
            if slot > 2 * len(self.word):
                yield self.stage.plain(written[self.order]), applied
                continue
            for length, output, rules in reversed(self._choices(slot, written)):
                next_slot = slot + max(1, 2 * length - 1)
                open_paths.append((next_slot, written + output, applied + rules))

    def _choices(self, slot: int, written: Word) -> list[_Way]:
        """Return the ways to pass a slot, the likeliest first."""
        start, at_segment = divmod(slot, 2)
        ways = sorted(chances(self._matching(start, at_segment, written)), key=lambda c: -c[1])
        return [way or (at_segment, self.word[start : start + at_segment], ()) for way, _ in ways]

    def _matching(self, start: int, at_segment: int, written: Word) -> Iterator[tuple[_Way, Rule]]:
        for rule, bindings in self.stage.instances:
            if bool(rule.target) != at_segment:
                continue
            end = self._end_of_target(rule, bindings, start)
            if end is not None and self._applies(rule, bindings, start, end, written):
                matched = self.word[start:end][self.order]
                output = self.stage.rewrite(rule, bindings, matched)[self.order]
                yield (end - start, output, (rule,)), rule

    def _end_of_target(self, rule: Rule, bindings: Bindings, start: int) -> int | None:
        end, unseen = (
            start,
            {*self.stage.unseen(rule), *[BOUNDARY] * (not rule.target.names_boundary)},
        )
        for segments in rule.target.classes[self.order]:
            passed = len(list(takewhile(unseen.__contains__, self.word[end:])))
            if passed > MOST_PASSED_OVER * (end > start):
                return None
            end += passed
            if end == len(self.word) or not self._is_in(self.word[end], segments, bindings):
                return None
            end += 1
        return end

    def _applies(self, rule: Rule, bindings: Bindings, start: int, end: int, written: Word) -> bool:
        behind, ahead = self.word[:start][::-1], self.word[end:]
        if not rule.target and not self._is_gap_for(rule, bindings, *[behind, ahead][self.order]):
            return False
        unseen = self.stage.unseen(rule)
        if unseen:
            behind, ahead, written = (
                tuple(s for s in w if s not in unseen) for w in (behind, ahead, written)
            )
        contexts = (c.mirrored() if self.right_to_left else c for c in rule.contexts)
        return all(
            self._holds(c, c.left.reversed(), written[::-1] if c.on_output else behind, bindings)
            and self._holds(c, c.right, ahead, bindings)
            for c in contexts
        )

    def _is_gap_for(self, rule: Rule, bindings: Bindings, left: Word, right: Word) -> bool:
        """Of the gaps around symbols that it cannot see, an insertion takes just one."""
        if rule.inserts_after_boundary:
            if right[:1] == (BOUNDARY,):
                return False
            left = left[left[:1] == (BOUNDARY,) :]
        unseen = self.stage.unseen(rule)
        return not unseen or unseen.isdisjoint(
            (left if self.stage.inserts_nucleus(rule, bindings) else right)[:1]
        )

    def _holds(self, context: Context, side: Pattern, outward: Word, bindings: Bindings) -> bool:
        """Whether a side matches, both it and the symbols being listed away from the target."""

        def is_seen(symbol: str) -> bool:
            if symbol == BOUNDARY:
                return context.sees_boundary(side)
            return context.tier is None or self._is_in(symbol, context.tier, bindings)

        return self._starts_with([s for s in outward if is_seen(s)], side, bindings)

    def _starts_with(self, seen: list[str], pattern: Pattern, bindings: Bindings) -> bool:
        places = {0}
        for classes, repeat in pattern.terms:
            following = self._further(seen, places, classes, bindings)
            while repeat == "*" and not following <= places:
                places |= following
                following = self._further(seen, following, classes, bindings)
            places = places | following if repeat else following
        return bool(places)

    def _further(
        self, seen: list[str], places: set[int], classes: Sequence[SegmentClass], bindings: Bindings
    ) -> set[int]:
        for segments in classes:
            at_edge = places & {len(seen)} if segments.edge else set()
            inside = places - {len(seen)}
            places = at_edge | {i + 1 for i in inside if self._is_in(seen[i], segments, bindings)}
        return places

    def _is_in(self, symbol: str, segments: SegmentClass, bindings: Bindings) -> bool:
        return symbol in self.stage.members(segments, bindings)
