"""Pairs as rules see them, and the system that reads and writes them as the data does.

Stress and tone become features of the nucleus, dots are dropped, and each segment of an input has
its position in a syllable. Marks that the pairs only carry along stay as the table has them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np

from fstlearn.base.arrays import Indices
from fstlearn.grammar import Grammar
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.positions import LABEL_OF_POSITION
from fstlearn.induction.syllabification import fitted_syllabifier
from fstlearn.rules import Block, RuleSystem
from fstlearn.segments import Alphabet, FeatureTable, PackedWords, SegmentClass, Word
from fstlearn.segments.habits import find_suprasegmentals, typed_marks
from fstlearn.segments.markings import Marking
from fstlearn.segments.suprasegmentals import MarkedSegments, Suprasegmentals
from fstlearn.segments.syllables import SYLLABLE_FEATURES, Syllabifier, attached_marks, is_sign
from fstlearn.segments.words import STRESS_MARKS

Text = tuple[Alphabet, PackedWords]
Learned = TypeVar("Learned", bound=Grammar)

# Dots and marks are taken for segments if that leaves under this share of the exceptions.
_FAR_FEWER = 0.75


@dataclass(frozen=True, eq=False)
class MarkedPairs:
    """Pairs, in which label n is the nth segment of `table`.

    Attributes:
        written: Features for the symbols as the data writes them.
        marked: Those symbols with each nucleus at every level, if words have syllables.
        positions: In that case, the position label of each label of the inputs.
    """

    written: FeatureTable
    inputs: PackedWords
    outputs: PackedWords
    marked: MarkedSegments | None = None
    positions: PackedWords | None = None

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def table(self) -> FeatureTable:
        """The segments as rules see them."""
        return self.marked.table if self.marked else self.written

    @property
    def has_marks(self) -> bool:
        """Whether rules see the words otherwise than as they are written."""
        marked = self.marked
        return bool(marked and (marked.suprasegmentals.markings or _has_signs(self.written)))

    @cached_property
    def inventory(self) -> SegmentInventory:
        """The inventory of which just these pairs are the data."""
        return SegmentInventory(self.table, *self.texts, marked=self.marked)

    def labelled(self, inventory: SegmentInventory) -> tuple[PackedWords, PackedWords]:
        """The inputs and the outputs, with the labels of an inventory of the same table."""
        inputs, outputs = (inventory.relabelled(*text) for text in self.texts)
        return inputs, outputs

    @property
    def texts(self) -> list[Text]:
        """The inputs and the outputs, each with the alphabet of their labels."""
        symbols = Alphabet(self.table.segments)
        return [(symbols, self.inputs), (symbols, self.outputs)]

    def take(self, indices: Indices) -> "MarkedPairs":
        """Return some of the pairs."""
        inputs, outputs = self.inputs.take(indices), self.outputs.take(indices)
        positions = self.positions and self.positions.take(indices)
        return replace(self, inputs=inputs, outputs=outputs, positions=positions)

    def unstressed(self, symbols: Iterable[str]) -> list[str]:
        """Return those of some symbols that show no stress, as inputs must if rules assign it."""
        assert self.marked
        signs = (*STRESS_MARKS, *self.marked.suprasegmentals.marks)
        stressed = self.table.members(SegmentClass.having({"stress": "+"}))
        return [symbol for symbol in symbols if symbol[0] not in signs and symbol not in stressed]

    def system(self, blocks: tuple[Block, ...]) -> RuleSystem:
        """Return the system of some learned rules. It has syllables only if it must."""
        named = {feature for block in blocks for rule in block.rules for feature in rule.features}
        marked = self.marked
        if not marked or not (self.has_marks or named.intersection(SYLLABLE_FEATURES)):
            return RuleSystem(blocks, self.written)
        habits = marked.suprasegmentals
        if named.isdisjoint(("light", "heavy", "superheavy")):
            usual = Syllabifier.for_table(self.written, habits.syllabifier.nuclei).heavy
            syllabifier = replace(habits.syllabifier, heavy=usual, extrametrical=None)
            habits = replace(habits, syllabifier=syllabifier)
        return RuleSystem(blocks, self.written, suprasegmentals=habits)


def ways_to_read(
    table: FeatureTable, inputs: Text, outputs: Text, *, given: Suprasegmentals | None = None
) -> Iterator[MarkedPairs]:
    """Yield pairs with their syllables and then, if that hid any symbols, as they are written.

    A learner needs the second only if the first leaves pairs unexplained, as it does where a dot
    is no syllable boundary.

    Args:
        table: Features for the symbols of both sides.
        inputs, outputs: The words, each with the alphabet whose labels they use.
        given: Those of some trusted rules. Only the notation is then taken from the words.
    """
    has_own_syllables = not {*SYLLABLE_FEATURES}.isdisjoint(table.features)
    typed = typed_marks(inputs[0], outputs)
    spellings = attached_marks(table)
    spellings |= {old: (new,) for old, new in zip(typed, STRESS_MARKS, strict=False)}
    wider = table.covering([*table, *chain(*spellings.values())])
    before, after = (_respelt(*text, spellings) for text in (inputs, outputs))
    habits = None if has_own_syllables else find_suprasegmentals(wider, before, after)
    if habits:
        habits = replace(habits, marks=typed)
        if given:
            tone = given.tone or habits.tone
            stress = given.stress if given.tone else habits.stress or given.stress
            habits = replace(habits, syllabifier=given.syllabifier, stress=stress, tone=tone)
        marked = MarkedSegments(habits, wider) if given else _fitted(wider, habits, before, after)
        segments, numbers = marked.read(*before)
        positions = PackedWords(LABEL_OF_POSITION[numbers], segments.offsets)
        yield MarkedPairs(table, segments, marked.segments_of(*after), marked, positions)
    if not habits or _has_signs(wider):
        yield as_written(table, inputs, outputs)


def _respelt(alphabet: Alphabet, words: PackedWords, spellings: Mapping[str, Word]) -> Text:
    if spellings.keys().isdisjoint(alphabet):
        return alphabet, words
    parts = [spellings.get(symbol, (symbol,)) for symbol in alphabet]
    wider = Alphabet(tuple(dict.fromkeys(chain(*parts))))
    return wider, words.spelt(wider.encode_all([(), *parts]))


def as_written(table: FeatureTable, inputs: Text, outputs: Text) -> MarkedPairs:
    """Return pairs with no syllables, in which every symbol is a segment."""
    labels = Alphabet(table.segments).labels
    before, after = (
        words.relabelled(np.array([0, *(labels.get(symbol, 0) for symbol in alphabet)]))
        for alphabet, words in (inputs, outputs)
    )
    return MarkedPairs(table, before, after)


def best_reading(grammars: Iterator[Learned]) -> Learned | None:
    """Return the grammar of the first way to read, unless the second's misses far fewer pairs."""
    first = next(grammars, None)
    if first is None or not first.exceptions or (second := next(grammars, None)) is None:
        return first
    return second if len(second.exceptions) < _FAR_FEWER * len(first.exceptions) else first


def _has_signs(table: FeatureTable) -> bool:
    return any(map(is_sign, table))


def _fitted(
    table: FeatureTable, habits: Suprasegmentals, inputs: Text, outputs: Text
) -> MarkedSegments:
    """Return the segments with the marks that matter, and the syllabifier that fits best."""
    marked = MarkedSegments(habits, table)
    read = [marked.segments_of(*text) for text in (inputs, outputs)]
    stress, tone = (
        marking if marking and _matters(marking, marked, table, *read) else None
        for marking in (habits.stress, habits.tone)
    )
    if habits != (habits := replace(habits, stress=stress, tone=tone)):
        marked = MarkedSegments(habits, table)
        read = [marked.segments_of(*text) for text in (inputs, outputs)]
    syllabifier = fitted_syllabifier(marked, inputs, *read)
    if syllabifier != habits.syllabifier:
        marked = MarkedSegments(replace(habits, syllabifier=syllabifier), table)
    return marked


def _matters(
    marking: Marking,
    marked: MarkedSegments,
    written: FeatureTable,
    inputs: PackedWords,
    outputs: PackedWords,
) -> bool:
    """Whether the marks stand apart, or are stress that the table takes for tone, or alternate."""
    is_accent = not marking.tones and marking.notation == "accent"
    if {*marking.signs} & {*written} or (is_accent and written.find_feature("hitone")):
        return True
    tiers = (words.relabelled(marked.levels(marking)) for words in (inputs, outputs))
    before, after = (tier.keeping(tier.labels > 0) for tier in tiers)
    alike = np.flatnonzero(before.lengths == after.lengths)
    is_in_outputs = (after.labels > 1).any()
    return bool(is_in_outputs) and not np.array_equal(
        before.take(alike).labels, after.take(alike).labels
    )
