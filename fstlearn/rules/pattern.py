"""Patterns: sequences of segment classes, shared by rules and constraints."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from typing import Literal

from fstlearn.segments import BOUNDARY, SegmentClass

Bindings = dict[str, str]
Repeat = Literal["", "?", "*"]


@dataclass(frozen=True)
class Element:
    """A class that matches once, at most once ("?") or any number of times ("*").

    Neighbours that have the same `group`, other than 0, repeat together, as in (σ σ)*.
    """

    segments: SegmentClass
    repeat: Repeat = ""
    group: int = 0

    def __str__(self) -> str:
        return _term_text((self.segments,), self.repeat)


@dataclass(frozen=True)
class Pattern:
    """A sequence of elements. The word that it is matched in has as many edges as it needs."""

    elements: tuple[Element, ...] = ()

    @classmethod
    def of(cls, *classes: SegmentClass) -> "Pattern":
        """Return the pattern that matches each class once, in order."""
        return cls(tuple(Element(segments) for segments in classes))

    @cached_property
    def classes(self) -> tuple[SegmentClass, ...]:
        return tuple(element.segments for element in self.elements)

    @cached_property
    def names_boundary(self) -> bool:
        """Whether the pattern mentions +. One that does not cannot see it."""
        return BOUNDARY in symbols_in(self.classes)

    @cached_property
    def terms(self) -> list[tuple[tuple[SegmentClass, ...], Repeat]]:
        """The classes of each group, or of each element that is in none, and how they repeat."""
        runs = groupby(enumerate(self.elements), lambda entry: entry[1].group or -entry[0])
        terms = ([element for _, element in run] for _, run in runs)
        return [(tuple(element.segments for element in term), term[0].repeat) for term in terms]

    def reversed(self) -> "Pattern":
        return Pattern(self.elements[::-1])

    def __len__(self) -> int:
        return len(self.elements)

    def __str__(self) -> str:
        return " ".join(_term_text(*term) for term in self.terms)


def _term_text(classes: tuple[SegmentClass, ...], repeat: Repeat) -> str:
    text = " ".join(map(str, classes))
    return (f"({text})" if repeat == "?" or len(classes) > 1 else text) + repeat.strip("?")


def symbols_in(parts: Iterable[SegmentClass | str]) -> Iterator[str]:
    """Yield the symbols that some classes mention by name."""
    for part in parts:
        if isinstance(part, str):
            yield part
        else:
            yield from symbols_in(part.among or ())


def variables_in(classes: Iterable[SegmentClass]) -> list[str]:
    """Return the variables that the classes use, in alphabetical order."""
    return sorted({variable for segments in classes for variable in segments.variables})


def assignments(classes: Iterable[SegmentClass]) -> list[Bindings]:
    """Return every way to give the classes' variables the values + and -, with + first."""
    variables = variables_in(classes)
    choices = product("+-", repeat=len(variables))
    return [dict(zip(variables, values, strict=True)) for values in choices]
