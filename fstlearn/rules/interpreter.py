"""Rules applied to one word at a time, as by hand.

This is the definition of what rules mean: the compiled machines are tested against it. It also
gives derivations, which a composed machine has forgotten.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.rules.pattern import Bindings, Element, Pattern
from fstlearn.rules.rule import Context, Rule
from fstlearn.rules.stage import Stage
from fstlearn.rules.system import RuleSystem
from fstlearn.segments import BOUNDARY, SegmentClass, Word


def derive(system: RuleSystem, word: Sequence[str]) -> list[Word]:
    """Return the form after each block. Optional rules apply wherever they can."""
    forms = [tuple(word)]
    for stage in system.stages:
        forms.append(next(_Pass(stage, forms[-1]).outputs())[0])
    return forms[1 : 1 + len(system.blocks)]


def rules_applied(stage: Stage, word: Sequence[str]) -> tuple[Rule, ...]:
    """Return those rules of a block that apply to a word, as in `derive`."""
    _, applied = next(_Pass(stage, word).outputs())
    return tuple(rule for rule in stage.block.rules if rule in applied)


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
    return tuple(s for i, s in enumerate(word) if not (i and s == word[i - 1] == BOUNDARY))


class _Pass:
    """One block's pass over one word.

    The word is kept in the order in which it is read. Even slots are its gaps, and odd slots its
    segments.
    """

    def __init__(self, stage: Stage, word: Sequence[str]) -> None:
        self.stage = stage
        self.right_to_left = stage.block.right_to_left
        self.order = slice(None, None, -1 if self.right_to_left else 1)
        self.word = _merge_boundaries(word)[self.order]

    def outputs(self) -> Iterator[tuple[Word, tuple[Rule, ...]]]:
        """Yield the output of each derivation, and the rules that applied in it."""
        open_paths: list[tuple[int, Word, tuple[Rule, ...]]] = [(0, (), ())]
        while open_paths:
            slot, written, applied = open_paths.pop()
            if slot > 2 * len(self.word):
                yield written[self.order], applied
                continue
            for length, output, rules in reversed(list(self._choices(slot, written))):
                next_slot = slot + max(1, 2 * length - 1)
                open_paths.append((next_slot, _merge_boundaries(written + output), applied + rules))

    def _choices(self, slot: int, written: Word) -> Iterator[tuple[int, Word, tuple[Rule, ...]]]:
        """Yield how many symbols are read at a slot, what is written for them, and by what rule."""
        start, at_segment = divmod(slot, 2)
        for rule, bindings in self.stage.instances:
            if bool(rule.target) != at_segment:
                continue
            end = self._end_of_target(rule, bindings, start)
            if end is not None and self._applies(rule, bindings, start, end, written):
                matched = self.word[start:end][self.order]
                yield end - start, self.stage.rewrite(rule, bindings, matched)[self.order], (rule,)
                if not rule.optional:
                    return
        yield at_segment, self.word[start : start + at_segment], ()

    def _end_of_target(self, rule: Rule, bindings: Bindings, start: int) -> int | None:
        end, blind = start, not rule.target.names_boundary
        for segments in rule.target.classes[self.order]:
            if blind and self.word[end : end + 1] == (BOUNDARY,):
                if end == start:
                    return None
                end += 1
            if end == len(self.word) or not self._is_in(self.word[end], segments, bindings):
                return None
            end += 1
        return end

    def _applies(self, rule: Rule, bindings: Bindings, start: int, end: int, written: Word) -> bool:
        behind, ahead = self.word[:start][::-1], self.word[end:]
        right = behind if self.right_to_left else ahead
        if right[:1] == (BOUNDARY,) and rule.inserts_after_boundary:
            return False
        contexts = (c.mirrored() if self.right_to_left else c for c in rule.contexts)
        return all(
            self._holds(c, c.left.reversed(), written[::-1] if c.on_output else behind, bindings)
            and self._holds(c, c.right, ahead, bindings)
            for c in contexts
        )

    def _holds(self, context: Context, side: Pattern, outward: Word, bindings: Bindings) -> bool:
        """Whether a side matches, both it and the symbols being listed away from the target."""

        def is_seen(symbol: str) -> bool:
            if symbol == BOUNDARY:
                return context.sees_boundary(side)
            return context.tier is None or self._is_in(symbol, context.tier, bindings)

        return self._starts_with([s for s in outward if is_seen(s)], side.elements, bindings)

    def _starts_with(
        self, seen: list[str], elements: Sequence[Element], bindings: Bindings
    ) -> bool:
        places = {0}
        for element in elements:
            following = self._one_further(seen, places, element.segments, bindings)
            while element.repeat == "*" and not following <= places:
                places |= following
                following = self._one_further(seen, following, element.segments, bindings)
            places = places | following if element.repeat else following
        return bool(places)

    def _one_further(
        self, seen: list[str], places: set[int], segments: SegmentClass, bindings: Bindings
    ) -> set[int]:
        at_edge = places & {len(seen)} if segments.edge else set()
        inside = places - {len(seen)}
        return at_edge | {i + 1 for i in inside if self._is_in(seen[i], segments, bindings)}

    def _is_in(self, symbol: str, segments: SegmentClass, bindings: Bindings) -> bool:
        return symbol in self.stage.members(segments, bindings)
