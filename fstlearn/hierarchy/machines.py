"""A feature tree as machines between segments and feature values.

A value is one symbol, such as +high. No way down a tree is the start of another, so the values of
a word's segments need nothing between them. The morpheme boundary passes through every machine.
"""

from collections.abc import Mapping

import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.base.reports import format_text
from fstlearn.grammar import Grammar
from fstlearn.hierarchy.inventory import InventoryLike, as_inventory
from fstlearn.hierarchy.node import Node
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments import BOUNDARY, Alphabet, FeatureTable

_START = 0


def feature_values(inventory: InventoryLike) -> Grammar:
    """Return the machine from words to all the values of their segments, in column order."""
    table = as_inventory(inventory)
    return _speller(table, table)


def specifier(root: Node) -> Grammar:
    """Return the machine that writes the way down the tree to each segment."""
    return _speller(root.contrasts.table, root.specifications)


def restorer(root: Node, as_values: bool) -> Grammar:
    """Return the tree itself as a machine: a state for each question, an arc for each answer."""
    builder = _Builder(root)
    states = {root.members: _START}
    for node in root.walk():
        for value, child in node.children.items():
            answer = [_symbol(str(node.feature), value)]
            if child.feature is None:
                builder.finish(states[node.members], answer, child)
            else:
                states[child.members] = builder.read(states[node.members], answer)
    grammar = builder.grammar("Reads the contrastive values of each segment, in this order:")
    return grammar @ feature_values(root.contrasts.table) if as_values else grammar


def classifier(root: Node) -> Grammar:
    """Return the machine that reads a value of every feature, and writes the leaf that they fit.

    It has one path for each leaf. Reading the columns deterministically, in an order that is not
    the tree's, could take exponentially many states.
    """
    builder = _Builder(root)
    possible = _possible_values(root.contrasts.table)
    for asked, leaf in root.leaves():
        state = _START
        *columns, last = (
            [_symbol(feature, asked[feature])] if feature in asked else symbols
            for feature, symbols in possible.items()
        )
        for symbols in columns:
            state = builder.read(state, symbols)
        builder.finish(state, last, leaf)
    return builder.grammar(f"Reads a value for each of {', '.join(possible)}, and heeds these:")


def _symbol(feature: str, value: str) -> str:
    return value + "_".join(feature.split())


def _symbols(values: Mapping[str, str]) -> list[str]:
    return [_symbol(feature, value) for feature, value in values.items()]


def _possible_values(table: FeatureTable) -> dict[str, list[str]]:
    """List each feature's symbols: +, -, 0 and any contours that the inventory has."""
    return {
        feature: [_symbol(feature, value) for value in dict.fromkeys(["+", "-", "0", *column])]
        for feature, column in zip(table.features, table.matrix.T.tolist(), strict=True)
    }


def _alphabets(table: FeatureTable) -> tuple[Alphabet, Alphabet]:
    """Return the alphabets of segments and of values."""
    values = [symbol for symbols in _possible_values(table).values() for symbol in symbols]
    segments = dict.fromkeys([*table.segments, BOUNDARY])
    return Alphabet(tuple(segments)), Alphabet((*values, BOUNDARY), spaced=True)


def _speller(table: FeatureTable, spellings: Mapping[str, Mapping[str, str]]) -> Grammar:
    segments, values = _alphabets(table)
    words = {segment: _symbols(spellings[segment]) for segment in table}
    transitions = [
        (_START, segments.label(segment), values.encode(word), _START)
        for segment, word in ({BOUNDARY: [BOUNDARY]} | words).items()
    ]
    machine = Subsequential.from_transitions(transitions, {_START: ()})
    description = format_text([segment, "->", " ".join(word)] for segment, word in words.items())
    return Grammar(machine, segments, values, description=description)


class _Builder:
    """A machine from values to segments, which returns to its start after each segment."""

    def __init__(self, root: Node) -> None:
        if root.feature is None:
            raise FstlearnError(
                "No feature divides this inventory, so no values can stand for its segments."
                " Add a feature in which they differ."
            )
        self._root = root
        self._segments, self._values = _alphabets(root.contrasts.table)
        self._fst = pynini.Fst()
        self._fst.set_start(self._fst.add_state())
        self._fst.set_final(_START)
        if BOUNDARY not in root.segments:
            self._add_arcs(_START, [BOUNDARY], self._segments.label(BOUNDARY), _START)

    def read(self, state: int, symbols: list[str]) -> int:
        """Return a new state, reached by reading any of `symbols`."""
        target: int = self._fst.add_state()
        self._add_arcs(state, symbols, 0, target)
        return target

    def finish(self, state: int, symbols: list[str], leaf: Node) -> None:
        """Read any of `symbols`, and write any segment of `leaf`."""
        for segment in leaf.segments:
            self._add_arcs(state, symbols, self._segments.label(segment), _START)

    def grammar(self, heading: str) -> Grammar:
        """Return the finished machine, described by `heading` and the leaves."""
        leaves = format_text(
            [" ".join(_symbols(path)), "->", " or ".join(leaf.segments)]
            for path, leaf in self._root.leaves()
        )
        return Grammar(self._fst, self._values, self._segments, description=f"{heading}\n{leaves}")

    def _add_arcs(self, source: int, symbols: list[str], output: int, target: int) -> None:
        for symbol in symbols:
            self._fst.add_arc(source, pynini.Arc(self._values.labels[symbol], output, 0, target))
