"""Reading classes and patterns."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from fstlearn.base import limits
from fstlearn.base.errors import FstlearnError
from fstlearn.rules.pattern import Element, Pattern, Repeat
from fstlearn.rules.rule import DIRECTIONS, ENDS
from fstlearn.rules.syntax.tokens import Line, Token
from fstlearn.rules.syntax.vocabulary import Vocabulary
from fstlearn.segments import VARIABLES, FeatureTable, SegmentClass, normalize
from fstlearn.segments.classes import SYLLABLE_EDGE, FeatureValues
from fstlearn.segments.marks import mark_values, peel

# Words that open a remark in parentheses, rather than an optional segment.
MARKS = ("output", "tier", "optional", "rate", "weight", "never", *DIRECTIONS, *ENDS)

_CLASS_OPENERS = ("word", "quoted", "[", "{", "!", "#")
_MINUS_SIGNS = str.maketrans("−–—", "---")
_REMARK = re.compile(r"\([\w ,-]*?([A-Za-z][a-z]{3,})[\w ,.-]*\)")
_VALUE = re.compile(f"-?[{VARIABLES}]|[-+0](?:,[-+0])*")


def parse_class(
    text: str, table: FeatureTable, classes: Mapping[str, SegmentClass] | None = None
) -> SegmentClass:
    """Read one class, such as [+syl -high], {p, t, k}, ![+son], or a name from `classes`."""
    parser = PatternParser(Line(normalize(text)), Vocabulary(table, table, classes))
    segments = parser.segment_class()
    parser.line.expect("end", "one class only")
    return segments


def parse_pattern(
    text: str, table: FeatureTable, classes: Mapping[str, SegmentClass] | None = None
) -> Pattern:
    """Read a sequence of classes, such as [+syl] (C) C* #."""
    parser = PatternParser(Line(normalize(text)), Vocabulary(table, table, classes))
    pattern = parser.pattern()
    parser.line.expect("end", "a segment or a class")
    return pattern


class PatternParser:
    """Reads classes and patterns from a line, by recursive descent."""

    def __init__(self, line: Line, vocabulary: Vocabulary) -> None:
        self.line, self.vocabulary = line, vocabulary
        self._depth = 0

    @contextmanager
    def placed_at(self, token: Token) -> Iterator[None]:
        """Give a place to the errors of code that knows nothing of lines."""
        try:
            yield
        except FstlearnError as error:
            raise self.line.error(str(error), token) from None

    def at_mark(self) -> bool:
        following = self.line.peek(1)
        if self.line.peek().kind != "(" or following.kind != "word":
            return False
        return following.text in MARKS or self._at_remark()

    def _at_remark(self) -> bool:
        """Say whether the line ends in (optionally) or the like, which is no string of segments."""
        remark = _REMARK.fullmatch(self.line.text, self.line.peek().start, self.line.tokens[-1].end)
        known = self.vocabulary.symbols, self.vocabulary.classes
        return remark is not None and not any(remark[1] in names for names in known)

    def pattern(self) -> Pattern:
        elements: list[Element] = []
        while self.line.peek().kind in (*_CLASS_OPENERS, "(") and not self.at_mark():
            if self.line.peek().kind == "(":
                elements += self._group(1 + max((each.group for each in elements), default=0))
            else:
                elements += self.elements()
                if self._accept_star():
                    elements[-1] = Element(elements[-1].segments, "*")
        return Pattern(tuple(elements))

    def _group(self, number: int) -> list[Element]:
        """Read classes in parentheses, which may have a star after them."""
        opening, inner = self.line.take(), self.elements()
        while self.line.peek().kind in _CLASS_OPENERS:
            inner += self.elements()
        if any(each.repeat for each in inner) or self.line.peek().kind in ("*", "("):
            raise self.line.error("parentheses cannot hold * or other parentheses.", opening)
        self.line.expect(")")
        if inner[1:] and any(e.segments.edge or e.segments == SYLLABLE_EDGE for e in inner):
            raise self.line.error("a sequence in parentheses cannot hold # or $.", opening)
        repeat: Repeat = "*" if self._accept_star() else "?"
        return [Element(each.segments, repeat, number * (len(inner) > 1)) for each in inner]

    def _accept_star(self) -> bool:
        if self.line.accept("*"):
            return True
        return self.line.touches("word") and self.line.peek().text == "₀" and bool(self.line.take())

    def segment_class(self) -> SegmentClass:
        token = self.line.peek()
        self._depth += 1
        if self._depth > limits.CLASS_NESTING:
            raise self.line.error(f"classes are nested more than {limits.CLASS_NESTING} deep.")
        first, *others = self.elements()
        self._depth -= 1
        if others or first.repeat:
            raise self.line.error(f"{token.text!r} must be one segment or class here.", token)
        return first.segments

    def elements(self, is_written: bool = False) -> list[Element]:
        """Read one class, or a word that stands for several."""
        if self.line.peek().kind not in _CLASS_OPENERS:
            raise self.line.unexpected("a segment or a class")
        token = self.line.take()
        if token.kind == "word":
            return self._word(token, is_written)
        if token.kind == "quoted":
            if not token.text:
                raise self.line.error("a symbol cannot be empty. Write ∅ for nothing.", token)
            return [Element(self.vocabulary.segment(token.text))]
        if token.kind == "#":
            return [Element(SegmentClass.word_edge())]
        if token.kind == "!":
            return [Element(_complement(self.segment_class()))]
        return [Element(self.bracket() if token.kind == "[" else _union(self._listed()))]

    def _word(self, token: Token, is_written: bool) -> list[Element]:
        self._refuse_marked_class(token)
        with self.placed_at(token):
            *elements, last = self.vocabulary.elements(token.text, is_written)
        # V[+high] narrows a class and ə[αround] adjusts what is written, but s[+syl] is two.
        takes_values = is_written or last.segments in self.vocabulary.classes.values()
        if (
            takes_values
            and last.segments != SYLLABLE_EDGE
            and not last.repeat
            and self.line.touches("[")
        ):
            self.line.take()
            last = Element(_narrowed(last.segments, self.bracket()))
        return [*elements, last]

    def _refuse_marked_class(self, token: Token) -> None:
        """Vː would be written as a new symbol, where a long vowel is meant."""
        classes, symbols = self.vocabulary.classes, self.vocabulary.symbols
        for name, mark in peel(token.text):
            if name in classes and token.text not in classes and token.text not in symbols:
                values = SegmentClass.having(mark_values(mark))
                raise self.line.error(
                    f"a class cannot take a diacritic. Give features, as in {name}{values}, or"
                    f' write a new symbol in quotes: "{token.text}".',
                    token,
                )

    def _listed(self) -> list[SegmentClass]:
        opening, parts, commas = self.line.peek(-1), [], 0
        while not self.line.accept("}"):
            if self.line.peek().kind not in _CLASS_OPENERS:
                raise self.line.unexpected("a segment, a class or }")
            parts.append(self.segment_class())
            commas += self.line.accept(",")
        if 0 < commas < len(parts) - 1:
            raise self.line.error(
                "a set holds single segments. Write a rule for each sequence.", opening
            )
        return parts

    def bracket(self) -> SegmentClass:
        """Read the rest of a class whose [ has been taken."""
        values: list[tuple[str, str]] = []
        among, choices = None, []
        while not self.line.accept("]"):
            if self.line.accept("{"):
                among = _parts(self._listed())
            elif len(ways := self._feature_values()) == 1:
                values += ways[0]
            else:
                choices.append(ways)
            self.line.accept(",")
        for ways in choices:
            among = tuple(SegmentClass(way, among) for way in ways)
        return SegmentClass(tuple(values), among)

    def _feature_values(self) -> list[FeatureValues]:
        first = self.line.expect("word", "a feature value such as +syl, or ]")
        text = first.text.translate(_MINUS_SIGNS)
        while text[-1] in "+-0" and _VALUE.fullmatch(text) and self.line.accept(","):
            text += "," + self.line.expect("word", "the rest of a contour").text
        value = _VALUE.match(text)
        if not value:
            raise self.line.error(f"give {text!r} a value, as in [+{text}].", first)
        name = text[value.end() :] + self._rest_of_name()
        with self.placed_at(first):
            return self.vocabulary.values(name.strip(), value.group())

    def _rest_of_name(self) -> str:
        """Read the rest of a name such as spread glottis or del_rel."""
        name = ""
        while (token := self.line.peek()).kind in ("word", "quoted", "_"):
            touches = self.line.touches(token.kind)
            if not touches and _VALUE.match(token.text.translate(_MINUS_SIGNS)):
                break
            name += " " * (not touches) + self.line.take().text
        return name


def _parts(classes: list[SegmentClass]) -> tuple[str | SegmentClass, ...]:
    """Return the members of a set, without the edge, and with sets inside it opened."""
    parts: list[str | SegmentClass] = []
    for segments in classes:
        is_list = segments.among is not None and not segments.values and not segments.negated
        parts += segments.among or () if is_list else [replace(segments, edge=False)]
    return tuple(parts)


def _union(classes: list[SegmentClass]) -> SegmentClass:
    parts, edge = _parts(classes), any(segments.edge for segments in classes)
    if len(parts) == 1 and isinstance(parts[0], SegmentClass):
        return replace(parts[0], edge=edge)
    return SegmentClass(among=parts, edge=edge)


def _complement(segments: SegmentClass) -> SegmentClass:
    return replace(segments, negated=not segments.negated, edge=False)


def _narrowed(segments: SegmentClass, bracket: SegmentClass) -> SegmentClass:
    if bracket.among is None:
        return replace(segments.having_also(bracket.values), edge=False)
    if segments.among is None and not segments.negated:
        return SegmentClass(segments.values + bracket.values, bracket.among)
    return SegmentClass(among=(_complement(segments), _complement(bracket)), negated=True)
