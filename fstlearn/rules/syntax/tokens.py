"""The tokens of one line of the notation, and errors that name their place."""

import re
from typing import NamedTuple

from fstlearn.base.errors import FstlearnError

ARROW = "->"

_TOKEN = re.compile(
    r"""(?P<comment>(?:%|;|//).*)
      | (?P<arrow>[-−–—=]*>|[→⟶⇒])
      | (?P<copy><\d+>)
      | (?P<quoted>"(?:[^"\\]|\\.)*")
      | (?P<word>(?:(?![-−–—]+>)[^\s\[\]{}(),/_\#*!&%"\\;=<>|→⟶⇒∅])+)
      | (?P<focus>_+)
      | (?P<other>\S)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # "word", "quoted", "copy", "end", or the punctuation itself
    text: str
    start: int
    end: int


class Line:
    """A cursor over the tokens of a line. `place` names the line in errors, and may be empty."""

    def __init__(self, text: str, place: str = "") -> None:
        self.text, self.place = text, place
        self.tokens = [_token(m) for m in _TOKEN.finditer(text) if m.lastgroup != "comment"]
        end = self.tokens[-1].end if self.tokens else 0
        self.tokens.append(Token("end", "", end, end))
        self.position = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.peek()
        self.position += token.kind != "end"
        return token

    def accept(self, kind: str) -> bool:
        """Take the next token if it is of this kind, and say whether it was."""
        return self.peek().kind == kind and bool(self.take())

    def expect(self, kind: str, description: str = "") -> Token:
        if self.peek().kind != kind:
            raise self.unexpected(description or kind)
        return self.take()

    def touches(self, kind: str) -> bool:
        """Say whether a token of this kind follows the last with no space between."""
        return self.peek().kind == kind and self.peek().start == self.peek(-1).end

    def has(self, kind: str) -> bool:
        return any(token.kind == kind for token in self.tokens)

    def error(self, message: str, token: Token | None = None) -> FstlearnError:
        """Return an error placed at a token, or else at the next one."""
        column = (token or self.peek()).start + 1
        return FstlearnError(f"{self.place or repr(self.text)}, column {column}: {message}")

    def unexpected(self, expected: str) -> FstlearnError:
        token = self.peek()
        found = "the line ends" if token.kind == "end" else f"found {token.text!r}"
        return self.error(f"expected {expected}, but {found}.")


def _token(match: re.Match[str]) -> Token:
    kind, text = match.lastgroup or "", match.group()
    if kind == "quoted":
        text = re.sub(r"\\(.)", r"\1", text[1:-1])
    return Token({"arrow": ARROW, "focus": "_", "other": text}.get(kind, kind), text, *match.span())
