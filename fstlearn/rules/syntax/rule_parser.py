"""Reading one rule."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from fstlearn.base.errors import FstlearnError
from fstlearn.rules.pattern import Pattern
from fstlearn.rules.rule import DIRECTIONS, ENDS, NOTHING, Context, Copy, Rule
from fstlearn.rules.syntax.pattern_parser import PatternParser
from fstlearn.rules.syntax.tokens import ARROW, Token
from fstlearn.segments import SegmentClass
from fstlearn.segments.classes import SYLLABLE_EDGE

_RANGES = {"rate": (0, 1), "weight": (-1000, 1000)}


class RuleParser(PatternParser):
    """Reads `target -> change / left _ right & ...` and the marks in parentheses."""

    def rule(self) -> tuple[Rule, bool | None]:
        """Return the rule, and whether it is marked right-to-left (None if it has no direction)."""
        rule, marks = self._marked_rule("optional", "rate", *DIRECTIONS, *ENDS)
        if len(marks.keys() & {*DIRECTIONS, *ENDS}) > 1:
            raise self.line.error("give one direction, or else one end.", self.line.peek(-1))
        return rule, direction_in(marks)

    def weighted_rule(self) -> tuple[Rule, float | None]:
        """Return a rule of a competition and its weight: 0 if it has none, None if (never)."""
        rule, marks = self._marked_rule("weight", "never")
        return rule, None if "never" in marks else marks.get("weight", 0.0)

    def _marked_rule(self, *allowed: str) -> tuple[Rule, dict[str, float]]:
        first = self.line.peek()
        if first.kind == ARROW:
            raise self.line.error(f"a rule needs a target. Write {NOTHING} to insert.")
        if first.kind == "/":
            raise self.line.error("write segments bare, with no slashes or brackets: t -> d.")
        target = Pattern() if self._accept_nothing() else self.pattern()
        if self.line.peek().kind == ",":
            raise self.line.error("put alternatives in a set, as in {p, t} -> {f, s}.")
        self.line.expect(ARROW)
        change = () if self._accept_nothing() else self._change(target)
        contexts = [self._context(target)] if self.line.accept("/") else []
        while contexts and self.line.accept("&"):
            contexts.append(self._context(target))
        marks = self.marks(*allowed)
        if self.line.peek().kind in (",", "|", "_", "/"):
            raise self.line.error("write a rule for each context, or a set such as {#, C}.")
        self.line.expect("end", "the end of the rule" if contexts else "/ and a context")
        with self.placed_at(first):
            is_optional = "optional" in marks or "rate" in marks
            end = next(filter(marks.__contains__, ENDS), "")
            return Rule(target, change, tuple(contexts), is_optional, marks.get("rate"), end), marks

    def marks(self, *allowed: str) -> dict[str, float]:
        """Read any marks such as (optional) or (rate 0.3, right-to-left), with their numbers."""
        found = {}
        while self.line.accept("("):
            while not self.line.accept(")"):
                if self.line.peek().text not in allowed:
                    error = self.line.unexpected(f"one of {', '.join(allowed)}")
                    raise FstlearnError(f"{error} Start a comment with %.")
                mark = self.line.take().text
                found[mark] = self._number(*_RANGES[mark]) if mark in _RANGES else 0.0
                self.line.accept(",")
        return found

    def _number(self, least: int, most: int) -> float:
        with suppress(ValueError):
            if least <= (number := float(self.line.peek().text.replace("−", "-"))) <= most:
                self.line.take()
                return number
        raise self.line.unexpected(f"a number from {least} to {most}")

    def _accept_nothing(self) -> bool:
        token = self.line.peek()
        if token.kind == "word" and self.vocabulary.means_nothing(token.text):
            return self.line.accept("word")
        return self.line.accept(NOTHING)

    def _change(self, target: Pattern) -> tuple[SegmentClass | Copy, ...]:
        items: list[SegmentClass | Copy] = []
        while self.line.peek().kind not in ("/", "(", "end"):
            token = self.line.peek()
            if token.kind == "copy" or (target and self._is_position(token.kind, token.text)):
                self.line.take()
                has_values = self.line.touches("[") and self.line.accept("[")
                changes = self.bracket() if has_values else SegmentClass()
                if changes.among is not None:
                    raise self.line.error("give a copy one value of each feature.", token)
                items.append(Copy(int(token.text.strip("<>")), changes.values))
                continue
            elements = self.elements(is_written=True)
            if any(element.repeat for element in elements):
                raise self.line.error("a change cannot repeat a segment.", token)
            may_copy = token.kind == "word" and self.vocabulary.names_copy
            for item in (element.segments for element in elements):
                copy = self._copy_named(item, target, len(items), token) if may_copy else None
                items.append(copy or item)
        if not items:
            raise self.line.error(f"a rule needs a change. Write {NOTHING} to delete.")
        return tuple(items)

    def _copy_named(
        self, item: SegmentClass, target: Pattern, index: int, token: Token
    ) -> Copy | None:
        """A class that a change names is the target's segment of that class, as in V C -> C V."""
        for name, named in self.vocabulary.classes.items():
            places = [at for at, own in enumerate(target.classes) if _narrows(own, named)]
            if len(places) != 1 or named == SYLLABLE_EDGE or not _narrows(item, named):
                continue
            if places[0] != min(index, len(target) - 1):
                return Copy(places[0] + 1, item.values[len(named.values) :])
            is_alone = len(target) == 1 and not index and self.line.peek().kind in ("/", "(", "end")
            if is_alone and name == token.text and item == named != target.classes[0]:
                raise self.line.error(
                    f"{name} would change nothing. Give the new values, as in [-long].", token
                )
        return None

    def _is_position(self, kind: str, text: str) -> bool:
        """A bare number is a place in the target, unless digits are segments, as tones are."""
        is_number = kind == "word" and text.isdecimal()
        return is_number and not any(symbol.isdecimal() for symbol in self.vocabulary.symbols)

    def _context(self, target: Pattern) -> Context:
        left = self.pattern()
        self.line.expect("_", "_ for the place of the target")
        right = self.pattern()
        on_output, tier = False, None
        while self.at_mark() and self.line.peek(1).text in ("output", "tier"):
            self.line.take()
            while not self.line.accept(")"):
                if self.line.peek().text not in ("output", "tier"):
                    raise self.line.unexpected("output, tier or )")
                if self.line.take().text == "output":
                    on_output = True
                else:
                    tier = self.segment_class()
                self.line.accept(",")
        return Context(left, right, tier or Context(left, right).implied_tier(target), on_output)


def _narrows(segments: SegmentClass, named: SegmentClass) -> bool:
    """Say whether a class is written as a named one, with or without more values."""
    return replace(segments, values=segments.values[: len(named.values)]) == named


def direction_in(marks: Collection[str]) -> bool | None:
    """Return whether the marks say right-to-left, or None if they give no direction."""
    return None if set(marks).isdisjoint(DIRECTIONS) else DIRECTIONS[True] in marks
