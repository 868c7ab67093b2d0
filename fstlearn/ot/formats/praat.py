"""Praat's OTGrammar and PairDistribution text files.

Praat reads a file as a stream of quoted strings and free-standing numbers. Other words, and
anything from ! to the end of a line, are comments, so its long and short formats read alike.
A candidate such as "[L1 L] \\-> /(L1) L/" is an overt form and its parse.
"""

import re
from dataclasses import replace

import numpy as np

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike, read_bytes, read_text
from fstlearn.base.tables.numbers import parse_number
from fstlearn.ot.formats.backslashes import decode_backslashes
from fstlearn.ot.tableaux.tableau import Tableaux

_TOKEN = re.compile(r'(?P<text>"(?:[^"]|"")*")|!.*|(?P<number>[-+]?\.?\d\S*)|\S+')


def is_praat_file(path: PathLike) -> bool:
    """Tell a Praat file by its first line, in UTF-8 or UTF-16."""
    start = read_bytes(path)[:200].replace(b"\0", b"")
    if start.startswith(b"ooBinaryFile"):
        raise FstlearnError(f"{path} is a binary Praat file. In Praat, choose Save as text file.")
    return b'"ooTextFile' in start


class _Stream:
    """The strings and numbers of a Praat file of a given class, after its two opening lines."""

    def __init__(self, path: PathLike, object_class: str) -> None:
        self.path, self.source = path, read_text(path)
        self.tokens = (match for match in _TOKEN.finditer(self.source) if match.lastgroup)
        self.position = 0
        self.text('Praat\'s opening "ooTextFile"')
        name, _, version = self.text("the object class").partition(" ")
        if name != object_class:
            raise self.error(f"this is a Praat {name}. Give an object of class {object_class}.")
        self.version = int(version) if version.isdecimal() else 0

    def text(self, what: str) -> str:
        return decode_backslashes(self._next("text", what)[1:-1].replace('""', '"'))

    def number(self, what: str) -> float:
        token = self._next("number", what)
        if np.isnan(value := parse_number(token)):
            raise self.error(f"expected {what}, but {token!r} is not a number. Correct it.")
        return value

    def count(self, what: str, least: int = 1, most: float = np.inf) -> int:
        value = self.number(what)
        if not value.is_integer() or not least <= value <= most:
            raise self.error(f"{value:g} cannot be {what}. Correct it.")
        return int(value)

    def finish(self, what: str) -> None:
        if extra := next((match for match in self.tokens if match.lastgroup == "text"), None):
            self.position = extra.start()
            raise self.error(f"there are more {what} than the file declares. Correct the count.")

    def error(self, problem: str) -> FstlearnError:
        line = self.source.count("\n", 0, self.position) + 1
        return FstlearnError(f"{self.path}, line {line}: {problem}")

    def _next(self, kind: str, what: str) -> str:
        match = next(self.tokens, None)
        if match is None or match.lastgroup != kind:
            found = match[0] if match else "the end of the file"
            raise self.error(f"expected {what} next, but found {found}. Check the counts above.")
        self.position = match.start()
        return match[0]


def read_otgrammar(path: PathLike) -> Tableaux:
    """Read the tableaux and fixed rankings of an OTGrammar. Its ranking values are not kept."""
    stream = _Stream(path, "OTGrammar")
    constraints = _read_constraints(stream)
    fixed = [
        [
            constraints[stream.count("a constraint's number", 1, len(constraints)) - 1]
            for _ in range(2)
        ]
        for _ in range(stream.count("the number of fixed rankings", 0))
    ]
    inputs, offsets, candidates, violations = [], [0], [], []
    for _ in range(stream.count("the number of tableaus")):
        inputs.append(stream.text("an input"))
        for _ in range(stream.count(f"the number of candidates for {inputs[-1]}")):
            candidates.append(stream.text(f"a candidate for {inputs[-1]}"))
            violations.append([stream.number(f"the violations of {name}") for name in constraints])
        offsets.append(len(candidates))
    stream.finish("tableaus or candidates")
    overt, hidden = zip(*map(_overt_and_parse, candidates), strict=True)
    return Tableaux(
        constraints,
        inputs,
        offsets,
        overt,
        violations,
        hidden=None if hidden == overt else hidden,
        fixed_rankings=[(higher, lower) for higher, lower in fixed],
        source=str(path),
    )


def _overt_and_parse(candidate: str) -> tuple[str, str]:
    """The overt form is in square brackets, and Praat's own grammars put it first."""
    first, arrow, second = map(str.strip, candidate.partition("→"))
    if not arrow:
        return candidate, candidate
    if candidate.endswith("]") and not first.startswith("["):
        parse, _, overt = map(str.strip, candidate.rpartition("→"))
        return overt, parse
    return first, second


def _read_constraints(stream: _Stream) -> list[str]:
    values = ["ranking", "disharmony"]
    if stream.version >= 2:
        stream.number("the leak")
        values.append("plasticity")
    constraints = []
    for _ in range(stream.count("the number of constraints")):
        # Praat draws a name that holds a line break on two lines.
        constraints.append(" ".join(stream.text("a constraint's name").split()))
        for value in values:
            stream.number(f"the {value} of {constraints[-1]}")
    return constraints


def with_pair_distribution(tableaux: Tableaux, path: PathLike) -> Tableaux:
    """Return the tableaux with the frequencies of a PairDistribution.

    Its outputs are overt forms, or else whole candidates, whose parses are then not hidden.
    """
    stream = _Stream(path, "PairDistribution")
    pairs = []
    for _ in range(stream.count("the number of pairs")):
        name, form = stream.text("an input"), stream.text("an output")
        weight = stream.number(f"the weight of {name} → {form}")
        if weight < 0:
            raise stream.error(f"the weight {weight:g} is negative. Write 0 or more.")
        pairs.append((name, form, weight, stream.position))
    stream.finish("pairs")
    if tableaux.hidden and any("→" in form for _, form, _, _ in pairs):
        wholes = map(_whole, tableaux.candidates, tableaux.hidden)
        tableaux = replace(tableaux, candidates=tuple(wholes), hidden=None)
        pairs = [(name, _whole(*_overt_and_parse(form)), n, at) for name, form, n, at in pairs]
    rows: dict[str, dict[str, int]] = {}
    for row, owner in enumerate(tableaux.row_tableau.tolist()):
        rows.setdefault(tableaux.inputs[owner], {}).setdefault(tableaux.candidates[row], row)
    frequencies = np.zeros(len(tableaux.candidates))
    for name, form, weight, position in pairs:
        if form in rows.get(name, ()):
            frequencies[rows[name][form]] += weight
        elif weight:
            stream.position = position
            hint = suggest(form, rows[name]) if name in rows else suggest(name, rows)
            raise stream.error(f"no tableau has {name} → {form}. Add it, or drop the pair.{hint}")
    return replace(tableaux, frequencies=frequencies[tableaux.row_overt])


def _whole(overt: str, parse: str) -> str:
    return overt if overt == parse else f"{overt} → {parse}"
