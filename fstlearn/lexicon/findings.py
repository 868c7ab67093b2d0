"""What an analysis says about its rules: derivations, orderings that matter, and its rivals."""

from dataclasses import dataclass
from typing import NamedTuple

from fstlearn.base.reports import format_html, format_text
from fstlearn.lexicon.paradigms import Morphemes

UNCHANGED = "—"


class Ordering(NamedTuple):
    """Two rules, numbered from 1, that derive `witness` in this order and not in the other.

    The kind is feeding, bleeding, counterfeeding, counterbleeding, or interaction if it is none.
    """

    first: int
    second: int
    kind: str
    witness: Morphemes

    def __str__(self) -> str:
        return f"{self.first} before {self.second}: {self.kind}, as in {'-'.join(self.witness)}"


class Rival(NamedTuple):
    """Another analysis that derives the same words at nearly the same length.

    `lexicon` has only the underlying forms that differ, and `rules` has all the rules in order.
    """

    extra_bits: float
    lexicon: tuple[tuple[str, str], ...]
    rules: tuple[str, ...]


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
