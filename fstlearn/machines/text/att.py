"""Reading AT&T text, as OpenFst, foma and HFST write it."""

import math
from pathlib import Path

import numpy as np
import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import read_text
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.pool import Pool
from fstlearn.machines.text.symbols import label_of_name
from fstlearn.machines.text.unicode import OTHER_LABEL
from fstlearn.segments.alphabet import EPSILON, OTHER

_EPSILONS = {EPSILON, "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@", "ε"}
_SPECIAL_NAMES = {"@_SPACE_@": " ", "@_TAB_@": "\t", "@_IDENTITY_SYMBOL_@": OTHER, "<space>": " "}
_MAX_LABEL = 2**31 - 1

# The number of a line, and its fields.
_AttLine = tuple[int, list[str]]


def read_att(path: Path) -> pynini.Fst:
    """Return the machine in a text file, with symbol tables unless its labels are numbers.

    Tables are looked for beside it, as .isyms and .osyms or as .syms. A line of three fields makes
    the file an acceptor.
    """
    lines = _lines(path)
    if not lines:
        raise FstlearnError(f"{path} is empty. Give a machine with at least one state.")
    width = 1 if any(len(fields) == 3 for _, fields in lines) else 2
    states = Pool[int]()
    rows: list[tuple[int, int, float]] = []
    names: list[_AttLine] = []
    finals: dict[int, float] = {}
    for number, fields in lines:
        try:
            source = states.add(int(fields[0]))
            if len(fields) <= 2:
                finals[source] = _weight(fields[1:])
            else:
                rows.append((source, states.add(int(fields[1])), _weight(fields[2 + width :])))
                names.append((number, [fields[2], fields[1 + width]]))
        except ValueError:
            raise FstlearnError(
                f"{path}, line {number}: this is not AT&T text. Write an arc as source, target,"
                " input, output and any weight, and a final state as its number and any weight."
            ) from None
    are_numbers = all(name.isascii() and name.isdecimal() for _, pair in names for name in pair)
    (ilabel, inputs), (olabel, outputs) = (
        _labels(path, [(number, pair[side]) for number, pair in names], suffix, are_numbers)
        for side, suffix in enumerate((".isyms", ".osyms" if width == 2 else ".isyms"))
    )
    sources, targets, weights = np.array(rows).reshape(-1, 3).T
    final = [finals.get(state, math.inf) for state in range(len(states))]
    arcs = Arcs.build(
        source=sources, ilabel=ilabel, olabel=olabel, weight=weights, target=targets, final=final
    )
    return arcs.to_fst().set_input_symbols(inputs).set_output_symbols(outputs)


def read_symbol_file(path: Path) -> dict[str, int]:
    """Return the label of each name in one of OpenFst's symbol files."""
    labels = {}
    for number, fields in _lines(path):
        if len(fields) != 2 or not fields[1].isdecimal() or int(fields[1]) > _MAX_LABEL:
            raise FstlearnError(f"{path}, line {number}: write a symbol and then its number.")
        labels[fields[0]] = int(fields[1])
    return labels


def symbol_table(labels: dict[str, int]) -> pynini.SymbolTable:
    """Return a table of these labels, with names such as <space> as what they stand for."""
    table = pynini.SymbolTable()
    for name, label in labels.items():
        table.add_symbol(_SPECIAL_NAMES.get(name, name), label)
    return table


def _lines(path: Path) -> list[_AttLine]:
    """Split at tabs where there are any, since a space may then be a symbol."""
    return [
        (number, [f.strip() or f for f in line.split("\t") if f] if "\t" in line else line.split())
        for number, line in enumerate(map(str.rstrip, read_text(path).split("\n")), 1)
        if line
    ]


def _weight(fields: list[str]) -> float:
    (weight,) = map(float, fields or ["0"])
    if not weight > -math.inf:
        raise ValueError(weight)
    return weight


def _labels(
    path: Path, names: list[tuple[int, str]], suffix: str, are_numbers: bool
) -> tuple[list[int], pynini.SymbolTable | None]:
    """Return the labels of one side, and their table."""
    table_path = next(filter(Path.exists, map(path.with_suffix, (suffix, ".syms"))), None)
    known = {} if table_path is None else read_symbol_file(table_path)
    used = {name: number for number, name in reversed(names)}
    if are_numbers and not (known and used.keys() <= known.keys()):
        labels = {name: int(name) for name in used}
    elif table_path is None:
        labels = known = {name: _own_label(name, index) for index, name in enumerate(used)}
    else:
        labels = known
    for name, number in used.items():
        if labels.get(name, math.inf) > _MAX_LABEL:
            where = f"in {table_path}" if table_path else "a label that OpenFst can hold"
            raise FstlearnError(f"{path}, line {number}: {name!r} is not {where}. Correct it.")
        if name == "@_UNKNOWN_SYMBOL_@" or (name[:1] == name[-1:] == "@" and name[2:3] == "."):
            raise FstlearnError(
                f"{path}, line {number}: {name} cannot be read. Eliminate flag diacritics, and"
                " compose the machine with its alphabet, before writing it."
            )
    return [labels[name] for _, name in names], symbol_table(known) if known else None


def _own_label(name: str, index: int) -> int:
    if name in _EPSILONS:
        return 0
    label = label_of_name(_SPECIAL_NAMES.get(name, name))
    return OTHER_LABEL + index if label is None else label
