"""What a learner says about ordered rules: derivations, and the orderings that matter."""

from dataclasses import dataclass
from typing import NamedTuple

from fstlearn.base.reports import format_html, format_text

UNCHANGED = "—"


class Ordering(NamedTuple):
    """Two rules, numbered from 1, that derive `witness` in this order and not in the other.

    The kind is feeding, bleeding, counterfeeding, counterbleeding, or interaction if it is none.
    The witness is an input, or a word's morphemes.
    """

    first: int
    second: int
    kind: str
    witness: str | tuple[str, ...]

    def after(self, rules: int) -> "Ordering":
        """Return the ordering as it is numbered once so many other rules come first."""
        return self._replace(first=self.first + rules, second=self.second + rules)

    def __str__(self) -> str:
        word = self.witness if isinstance(self.witness, str) else "-".join(self.witness)
        return f"{self.first} before {self.second}: {self.kind}, as in {word}"


@dataclass(frozen=True)
class Derivations:
    """Derivations as a textbook sets them out: a column for each word, and a row for each rule."""

    rows: tuple[tuple[str, ...], ...]

    def __str__(self) -> str:
        return format_text(self.rows)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return format_html(self.rows)
