"""A class of segments as a phonologist writes it: [+syl -high], {p, t, k}, ![+son] or #."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

VARIABLES = "αβγδεζηθικλμνξπρστυφχψω"

# The F of [αF], whose variable stands for a whole segment. No table's feature has this name.
ALL_FEATURES = "\0F"

FeatureValues = tuple[tuple[str, str], ...]

# Features that are written as the names of classes: a syllable, and the edge of one.
_NAMES = ("σ", "$")

_RESERVED = re.compile(r"""[\s\[\]{}(),/_#*!&%"\\;=<>|→⟶⇒∅]|^[-0]$|^-|^[a-z-]{4,}:$""")


def quote(symbol: str) -> str:
    """Return a symbol as the notation spells it: in double quotes if it could be read as syntax."""
    if symbol.isprintable() and not _RESERVED.search(symbol):
        return symbol
    return '"' + symbol.replace("\\", "\\\\").replace('"', '\\"') + '"'


@dataclass(frozen=True)
class SegmentClass:
    """The segments that have all of `values` and, if it is given, are in one of `among`.

    A value is +, -, 0, a contour, or a variable (α or -α). `negated` takes all other segments
    instead, and `edge` adds the word edge. The morpheme boundary is a member only by name.
    """

    values: FeatureValues = ()
    among: "tuple[str | SegmentClass, ...] | None" = None
    negated: bool = False
    edge: bool = False

    @classmethod
    def of(cls, *symbols: str) -> "SegmentClass":
        """Return the class of just these symbols."""
        return cls(among=symbols)

    @classmethod
    def having(cls, values: Mapping[str, str] | Iterable[tuple[str, str]]) -> "SegmentClass":
        """Return the natural class with these feature values."""
        return cls(values=tuple(dict(values).items()))

    @classmethod
    def word_edge(cls) -> "SegmentClass":
        """Return the class of the word edge alone."""
        return cls(among=(), edge=True)

    @property
    def all_values(self) -> FeatureValues:
        """The values that the class mentions, at any depth."""
        parts = (part for part in self.among or () if isinstance(part, SegmentClass))
        return (*self.values, *(value for part in parts for value in part.all_values))

    @property
    def variables(self) -> frozenset[str]:
        """The agreement variables that the class uses."""
        return frozenset(value[-1] for _, value in self.all_values if value[-1] in VARIABLES)

    @property
    def features(self) -> list[str]:
        """The features that the class mentions, at any depth."""
        return [feature for feature, _ in self.all_values if feature != ALL_FEATURES]

    def with_segments(self, same: Mapping[str, Iterable[str]]) -> "SegmentClass":
        """Return the class once the variables of some [αF] each stand for some symbols."""
        among = self.among and tuple(
            part if isinstance(part, str) else part.with_segments(same) for part in self.among
        )
        for feature, value in self.values:
            if feature == ALL_FEATURES and value[-1] in same:
                unfit = SegmentClass(among=(*same[value[-1]],), negated=value[0] != "-")
                outside = SegmentClass(among=among, negated=True)
                among = (SegmentClass(among=(unfit, outside), negated=True),)
        return replace(self, among=among)

    def having_also(self, values: FeatureValues) -> "SegmentClass":
        """Return those of its segments that have some values, and any edge that it has."""
        if self.negated:
            return SegmentClass(values, (replace(self, edge=False),), edge=self.edge)
        return replace(self, values=self.values + values)

    @property
    def size(self) -> int:
        """The number of feature values, symbols and marks that it takes to write the class."""
        parts = sum(1 if isinstance(part, str) else part.size for part in self.among or ())
        return len(self.values) + parts + self.negated + self.edge

    def __str__(self) -> str:
        listed = [quote(part) if isinstance(part, str) else str(part) for part in self.among or ()]
        if self.among is not None and not self.values and not self.negated:
            return _as_set(["#"] * self.edge + listed)
        if self.among is not None and not self.values:
            body = _as_set(listed)
        else:
            name = next((f for f, value in self.values if f in _NAMES and value == "+"), "")
            terms = [value + _feature_name(f) for f, value in self.values if f != name]
            terms += [] if self.among is None else ["{" + ", ".join(listed) + "}"]
            body = f"{name}[{' '.join(terms)}]" if terms or not name else name
        return _as_set(["#"] * self.edge + ["!" * self.negated + body])


SYLLABLE, SYLLABLE_EDGE = (SegmentClass(((name, "+"),)) for name in _NAMES)


def _feature_name(name: str) -> str:
    """Inside brackets an underscore means nothing, so del_rel needs no quotes."""
    if name == ALL_FEATURES:
        return "F"
    return quote(name) if _RESERVED.search(name.replace("_", "x")) else name


def _as_set(items: list[str]) -> str:
    return items[0] if len(items) == 1 else "{" + ", ".join(items) + "}"
