"""The arcs and final states of AT&T text, with their labels as they are written."""

import math
import re
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Floats, Integers
from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import stream_lines
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.pool import Pool

_SECTION_BREAK = ["--"]
# HFST and lttoolbox print every weight, even 0, with six decimals. OpenFst never does.
_SIX_DECIMALS = re.compile(r"-?\d+\.\d{6}")
# What is kept of a line. Its `width` is its number of fields, and labels are numbered as they come.
_FIELDS = "number", "section", "width", "source", "target", "third", "fourth"
_LINE = np.dtype([(name, "i") for name in _FIELDS])


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank. They are not normalized, since a symbol would change."""
    lines = enumerate(chain.from_iterable(stream_lines(path)), 1)
    return ((number, line) for number, line in lines if line.strip())


def fields_of(line: str) -> list[str]:
    """Split a line at tabs where it has any, since a space may then be a symbol."""
    if "\t" not in line:
        return line.split()
    fields = [field for field in line.split("\t") if field]
    # A line that is written for both HFST and foma has the arc twice, first with spaces.
    if " " in fields[0] and len(for_hfst := fields[0].split(" ")) == 5:
        return for_hfst
    while not fields[-1].strip() and len(fields) not in (3, 4):
        fields.pop()
    return fields


class AttText:
    """A file's machines side by side, and how its lines are laid out.

    Attributes:
        is_acceptor: Whether a line has three fields, so that any fourth is a weight.
        has_every_weight: Whether each line ends in a weight, as HFST and lttoolbox print it.
        has_trailing_tab: Whether a line ends in a tab.
        has_spaced_fields: Whether a line has spaces between its fields.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._labels = path, Pool[str]()
        self.has_every_weight, self.has_trailing_tab, self.has_spaced_fields = True, False, False
        self._lines, self._weights = self._read()
        if not len(self._lines):
            raise FstlearnError(f"{path} is empty. Give a machine with at least one state.")
        widths = self._lines["width"]
        self._is_arc, self.is_acceptor = widths > 2, 3 in widths
        if self.is_acceptor:
            self._take_fourth_fields_as_weights()
        columns = "third", "third" if self.is_acceptor else "fourth"
        self._sides = [self._lines[column][self._is_arc] for column in columns]

    @cached_property
    def names(self) -> list[list[str]]:
        """The input labels and the output labels, each once."""
        return [[self._labels.items[i] for i in np.unique(side).tolist()] for side in self._sides]

    @cached_property
    def symbols(self) -> dict[str, None]:
        """The labels of both sides, each once."""
        return dict.fromkeys(chain(*self.names))

    @property
    def is_laid_out_like_foma(self) -> bool:
        """Whether it has tabs, no weights, state 0 first and, in a lone section, finals last."""
        widths, (firsts, zeros) = self._lines["width"], self._starts
        return bool(
            np.isin(widths, (1, 4)).all()
            and not self.has_spaced_fields
            and np.array_equal(firsts, zeros)
            and (len(firsts) > 1 or (np.diff(widths) <= 0).all())
        )

    def place_of(self, name: str) -> str:
        """Say where a label first occurs."""
        has_it = np.logical_or(*(side == self._labels.add(name) for side in self._sides))
        return f"{self.path}, line {self._lines['number'][self._is_arc][has_it.argmax()]}"

    def inputs_with(self, output: str) -> list[str]:
        """Return the input labels of the arcs that have an output label."""
        reads, writes = self._sides
        found = np.unique(reads[writes == self._labels.add(output)])
        return [self._labels.items[index] for index in found.tolist()]

    def arcs(self, *labels: Mapping[str, int], starts_at_zero: bool) -> Arcs:
        """Return the union of the sections, given each side's numbers for labels other than 0.

        OpenFst starts in the state that is named first, and the other tools in state 0.
        """
        ilabel, olabel = (
            np.array([numbers.get(name, 0) for name in self._labels.items], np.int32)[side]
            for numbers, side in zip(labels, self._sides, strict=True)
        )
        lines, is_arc, starts = self._lines, self._is_arc, self._starts[starts_at_zero]
        source = self._states.searchsorted(_keys(lines, "source"))
        final = np.full(len(self._states), np.inf)
        final[source[~is_arc]] = self._weights[~is_arc]
        arcs = Arcs.build(
            source=source[is_arc],
            ilabel=ilabel,
            olabel=olabel,
            weight=self._weights[is_arc],
            target=self._states.searchsorted(_keys(lines, "target")[is_arc]),
            final=final,
            start=int(starts[0]),
        )
        if len(starts) == 1:
            return arcs
        none = 0 * starts
        return replace(arcs, start=len(final)).extended(
            new_states=1,
            source=none + len(final),
            ilabel=none,
            olabel=none,
            weight=none,
            target=starts,
        )

    def _read(self) -> tuple[NDArray[Any], Floats]:
        """Return the lines as numbers, since as strings they take many times the machine's room."""
        lines, weights, label, section = array("i"), array("d"), self._labels.add, 0
        for number, line in numbered_lines(self.path):
            if (fields := fields_of(line)) == _SECTION_BREAK:
                section += 1
                continue
            width = len(fields)
            try:
                source = int(fields[0])
                if width <= 2:
                    lines.extend((number, section, width, source, source, 0, 0))
                else:
                    labels = label(fields[2]), label(fields[3]) if width > 3 else 0
                    lines.extend((number, section, width, source, int(fields[1]), *labels))
                weights.append(_weight(fields[1:] if width <= 2 else fields[4:]))
            except (ValueError, OverflowError):
                raise self._malformed(number) from None
            self.has_every_weight &= _SIX_DECIMALS.fullmatch(fields[-1]) is not None
            self.has_trailing_tab |= line[-1] == "\t"
            self.has_spaced_fields |= width > 1 and "\t" not in line
        return np.frombuffer(lines, _LINE), np.frombuffer(weights)

    def _take_fourth_fields_as_weights(self) -> None:
        for index in np.flatnonzero(self._lines["width"] > 3).tolist():
            line = self._lines[index]
            try:
                if line["width"] > 4:
                    raise ValueError("too many fields")
                self._weights[index] = _weight([self._labels.items[line["fourth"]]])
            except ValueError:
                raise self._malformed(line["number"]) from None

    def _malformed(self, number: int) -> FstlearnError:
        advice = (
            "Write an arc as source, target, input, output and any weight, and a final state as its"
            " number and any weight."
            if number > 1
            else "Nor is the file a model or an FST. If it holds rules, end its name in .rules."
        )
        return FstlearnError(f"{self.path}, line {number}: this is not AT&T text. {advice}")

    @cached_property
    def _states(self) -> Integers:
        return np.union1d(_keys(self._lines, "source"), _keys(self._lines, "target"))

    @cached_property
    def _starts(self) -> tuple[Integers, Integers]:
        """The state that each section names first, and its state 0, if it has one."""
        first = _keys(
            self._lines[np.unique(self._lines["section"], return_index=True)[1]], "source"
        )
        zero = first >> 32 << 32
        zero = np.where(np.isin(zero, self._states), zero, first)
        return self._states.searchsorted(first), self._states.searchsorted(zero)


def _keys(lines: NDArray[Any], column: str) -> Integers:
    """Return states as numbers that differ from section to section."""
    return np.asarray(lines["section"].astype(np.int64) << 32 | lines[column].astype(np.uint32))


def _weight(fields: list[str]) -> float:
    if not fields:
        return 0.0
    (weight,) = map(float, fields)
    if not weight > -math.inf:
        raise ValueError(weight)
    return weight
