"""The lines of a rule file that say what its words are made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from fstlearn.rules.syntax.tokens import ARROW, Line
from fstlearn.segments import quote

KEYS = ("features:", "segments:", "output-only:", "spacing:", "changes:")

_FROM_TABLE, _FROM_IPA = "(feature table)", "(IPA)"
_SPACINGS = {"spaced": True, "solid": False, "any": None}
_CHANGES = {"exact": False, "nearest": True}
_LINE_WIDTH = 100


@dataclass(frozen=True)
class Declarations:
    """What a file says besides its rules.

    `segments` is None if none are declared. With `from_table` they are in addition to those of
    the user's table, and with `from_ipa` to all that a file takes if it declares none.
    `spacing` is that of inputs and of outputs, as in `Alphabet.spaced`.
    `nearest` is as in RuleSystem; if None, it is on for IPA's features and off for a table.
    """

    features_path: str | None = None
    segments: tuple[str, ...] | None = None
    from_table: bool = False
    from_ipa: bool = False
    output_only: tuple[str, ...] = ()
    spacing: tuple[bool | None, bool | None] = (None, None)
    nearest: bool | None = None

    @property
    def is_open(self) -> bool:
        """Whether the rules take segments that nothing lists."""
        return self.segments is None or self.from_ipa

    def including(self, line: Line) -> "Declarations":
        """Return the declarations with one more line of them."""
        key = line.take().text
        if key == "features:":
            return replace(self, features_path=_path(line))
        if key == "spacing:":
            first = _choice(line, _SPACINGS)
            second = _choice(line, _SPACINGS) if line.accept(ARROW) else first
            line.expect("end", "the end of the line")
            return replace(self, spacing=(first, second))
        if key == "changes:":
            nearest = _choice(line, _CHANGES)
            line.expect("end", "the end of the line")
            return replace(self, nearest=nearest)
        if key == "output-only:":
            return replace(self, output_only=self.output_only + _symbols(line))
        source = _source(line) if line.peek().kind == "(" else None
        return replace(
            self,
            segments=(*(self.segments or ()), *_symbols(line)),
            from_table=self.from_table or source == _FROM_TABLE,
            from_ipa=self.from_ipa or source == _FROM_IPA,
        )

    def __str__(self) -> str:
        names = {spaced: name for name, spaced in _SPACINGS.items()}
        segments = [_FROM_TABLE] * self.from_table + [_FROM_IPA] * self.from_ipa
        segments += list(map(quote, self.segments or ()))
        lines = _wrapped("segments:", segments)
        lines += _wrapped("output-only:", map(quote, self.output_only))
        if self.spacing != (None, None):
            lines.append("spacing: " + " -> ".join(names[s] for s in dict.fromkeys(self.spacing)))
        lines += [f"changes: {name}" for name, value in _CHANGES.items() if value is self.nearest]
        return "\n".join(lines)


def is_declaration(line: Line) -> bool:
    return line.peek().kind == "word" and line.peek().text in KEYS


def _source(line: Line) -> str:
    opening, words = line.take(), []
    while line.peek().kind == "word":
        words.append(line.take().text)
    if (source := f"({' '.join(words)})") not in (_FROM_TABLE, _FROM_IPA) or not line.accept(")"):
        raise line.error(f"expected {_FROM_TABLE}, {_FROM_IPA} or a segment.", opening)
    return source


def _path(line: Line) -> str:
    first, last = line.peek(), line.tokens[-1]
    if first.kind == "end":
        raise line.unexpected("the path of a feature table")
    return first.text if first.kind == "quoted" else line.text[first.start : last.end]


def _choice(line: Line, choices: Mapping[str, bool | None]) -> bool | None:
    if line.peek().text not in choices:
        raise line.unexpected(" or ".join(choices))
    return choices[line.take().text]


def _symbols(line: Line) -> tuple[str, ...]:
    symbols = []
    while not line.accept("end"):
        if line.peek().kind not in ("word", "quoted") or not line.peek().text:
            raise line.unexpected("a segment (in quotes, if it is punctuation)")
        symbols.append(line.take().text)
        line.accept(",")
    return tuple(symbols)


def _wrapped(key: str, items: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for item in items:
        if not lines or len(lines[-1]) + len(item) >= _LINE_WIDTH:
            lines.append(key)
        lines[-1] += f" {item}"
    return lines
