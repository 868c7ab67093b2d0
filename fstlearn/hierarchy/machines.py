"""A feature tree as machines between segments and feature values.

A value is one symbol, such as +high. No way down a tree is the start of another, so the values of
a word's segments need nothing between them. The morpheme boundary passes through every machine.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.base.reports import format_text
from fstlearn.grammar import Grammar
from fstlearn.hierarchy.inventory import InventoryLike, as_inventory
from fstlearn.hierarchy.node import Node
from fstlearn.machines.explorer import explore
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments import BOUNDARY, Alphabet, FeatureTable

_START = 0

# The values that an arc may read, and its target: a state, or the leaf where a segment ends.
_Answer = tuple[list[str], Hashable]


def feature_values(inventory: InventoryLike) -> Grammar:
    """Return the machine from words to all the values of their segments, in column order.

    Args:
        inventory: a feature table, or IPA segments in a list or a string such as "i e a o u".

    Raises:
        FstlearnError: a segment is repeated, or has no features.
    """
    table = as_inventory(inventory)
    return _speller(table, table)


def specifier(root: Node) -> Grammar:
    """Return the machine that writes the way down the tree to each segment."""
    return _speller(root.contrasts.table, root.specifications)


def restorer(root: Node, as_values: bool) -> Grammar:
    """Return the tree itself as a machine: a state for each question, an arc for each answer."""

    def answers(node: Node) -> Iterator[_Answer]:
        for value, child in node.children.items():
            yield [_symbol(str(node.feature), value)], child

    heading = "Reads the contrastive values of each segment, in this order:"
    grammar = _reader(root, root, answers, heading)
    return grammar @ feature_values(root.contrasts.table) if as_values else grammar


def classifier(root: Node) -> Grammar:
    """Return the machine that reads a value of every feature, and writes the leaf that they fit.

    It has one path for each leaf. Reading the columns deterministically, in an order that is not
    the tree's, could take exponentially many states.
    """
    possible, leaves = _possible_values(root.contrasts.table), list(root.leaves())
    features = list(possible)

    def answers(state: tuple[int | None, int]) -> Iterator[_Answer]:
        """A state is the leaf that was chosen, if any, and the column to read."""
        chosen, column = state
        feature, is_last = features[column], column == len(features) - 1
        for number in range(len(leaves)) if chosen is None else [chosen]:
            asked, leaf = leaves[number]
            symbols = [_symbol(feature, asked[feature])] if feature in asked else possible[feature]
            yield symbols, leaf if is_last else (number, column + 1)

    heading = f"Reads a value for each of {', '.join(possible)}, and heeds these:"
    return _reader(root, (None, 0), answers, heading)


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


def _reader(
    root: Node, start: Hashable, answers: Callable[[Any], Iterator[_Answer]], heading: str
) -> Grammar:
    """Return a machine from values to segments. At a leaf it writes one, and starts again."""
    if root.feature is None:
        raise FstlearnError(
            "No feature divides this inventory, so no values can stand for its segments."
            " Add a feature in which they differ."
        )
    segments, values = _alphabets(root.contrasts.table)

    def moves(state: Hashable) -> Iterator[tuple[int, int, Hashable]]:
        if state is start and BOUNDARY not in root.segments:
            yield values.labels[BOUNDARY], segments.labels[BOUNDARY], start
        for symbols, target in answers(state):
            ends = target.segments if isinstance(target, Node) and target.feature is None else ()
            for label in map(values.labels.__getitem__, symbols):
                yield from ((label, segments.labels[segment], start) for segment in ends)
                if not ends:
                    yield label, 0, target

    arcs, states = explore(start, moves)
    fst = replace(arcs, final=np.where(np.arange(len(states)), np.inf, 0)).to_fst()
    leaves = format_text(
        [" ".join(_symbols(path)), "->", " or ".join(leaf.segments)] for path, leaf in root.leaves()
    )
    return Grammar(fst, values, segments, description=f"{heading}\n{leaves}")
