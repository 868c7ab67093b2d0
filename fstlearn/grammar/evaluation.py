"""Scoring a grammar against pairs of words."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fstlearn.base.errors import FstlearnError
from fstlearn.base.reports import format_html, format_text
from fstlearn.base.tables import naming_lines
from fstlearn.grammar.grammar import Grammar, MachineLike, Mismatch, as_grammar
from fstlearn.grammar.rule_cascade import OpenRuleCascade
from fstlearn.segments import Alphabet, PackedWords, Word, WordLike
from fstlearn.segments.alignment import edit_distances
from fstlearn.segments.discovery import discover_segments

PairLike = Sequence[WordLike] | tuple[WordLike, WordLike, float]


@dataclass(frozen=True)
class Evaluation:
    """How well a grammar derives some distinct pairs, beside copying each input unchanged."""

    pairs: int
    accuracy: float
    segment_error_rate: float
    copy_accuracy: float
    copy_segment_error_rate: float
    errors: tuple[Mismatch, ...]

    def __str__(self) -> str:
        return format_text(self._rows())

    def _repr_html_(self) -> str:
        return format_html(self._rows())

    def _rows(self) -> list[tuple[str, str, str]]:
        return [
            (f"{self.pairs:,} distinct pairs", "grammar", "copying the input"),
            ("word accuracy", f"{self.accuracy:.2%}", f"{self.copy_accuracy:.2%}"),
            (
                "segment error rate",
                f"{self.segment_error_rate:.2%}",
                f"{self.copy_segment_error_rate:.2%}",
            ),
        ]


def evaluate(grammar: MachineLike, pairs: Iterable[PairLike]) -> Evaluation:
    """Score a grammar on the distinct pairs given. A word with no single output is wrong.

    The segment error rate is the edit distance to the expected forms, over their length.

    Args:
        grammar: A grammar, a pynini machine over bytes, or a file.
        pairs: (input, expected output) pairs, or triples with a count. A count of 0 is left out.

    Returns:
        The accuracy and the error rate, the same for merely copying, and each wrong pair.

    Raises:
        FstlearnError: There are no pairs, or an item is not a pair of words.
    """
    grammar = as_grammar(grammar)
    inputs, outputs = unzip_pairs(pairs)
    with naming_lines(pairs):
        split = _split(inputs, grammar.input_alphabet), _split(outputs, _written(grammar))
    are_solid = (isinstance(o, str) and not grammar.output_alphabet.is_spaced(o) for o in outputs)
    distinct = dict(zip(zip(*split, strict=True), are_solid, strict=True))
    words, expected = [word for word, _ in distinct], [output for _, output in distinct]
    length = max(sum(map(len, expected)), 1)

    def wrong(actual: Iterable[Word | None]) -> list[Mismatch]:
        """A solid output does not show whether its ts is one segment or two."""
        return [
            row
            for row in find_mismatches(words, expected, actual)
            if row.actual is None
            or not (distinct[row[:2]] and "".join(row.actual) == "".join(row.expected))
        ]

    errors, changed = wrong(grammar.apply_all(words)), wrong(words)
    return Evaluation(
        pairs=len(words),
        accuracy=1 - len(errors) / len(words),
        segment_error_rate=sum(segment_errors(errors)) / length,
        copy_accuracy=1 - len(changed) / len(words),
        copy_segment_error_rate=sum(segment_errors(changed)) / length,
        errors=tuple(errors),
    )


def find_mismatches(
    inputs: Iterable[Word], expected: Iterable[Word], actual: Iterable[Word | None]
) -> list[Mismatch]:
    """Return the rows in which the actual output is not the expected one."""
    return [
        Mismatch(*row) for row in zip(inputs, expected, actual, strict=True) if row[1] != row[2]
    ]


def unzip_pairs(pairs: Iterable[PairLike]) -> tuple[list[WordLike], list[WordLike]]:
    """Return the inputs and the outputs of the pairs that were observed."""
    rows = observed_rows(pairs)
    return [row[0] for row in rows], [row[1] for row in rows]


def observed_rows(pairs: Iterable[PairLike]) -> list[Any]:
    """Return some pairs as a list, without those whose third item, a frequency, is 0."""
    if isinstance(pairs, str | os.PathLike) or not isinstance(pairs, Iterable):
        raise FstlearnError(f"{pairs!r:.60} is not a list of pairs. For a file, use read_pairs.")
    rows: list[Any] = list(pairs.items() if isinstance(pairs, Mapping) else pairs)
    sizes = set(map(len, rows)) if set(map(type, rows)) <= {tuple, list} else set()
    if sizes != {2}:
        are_triples = sizes == {3} and {type(row[2]) for row in rows} <= {int, float}
        for row in () if are_triples else rows:
            is_row = hasattr(row, "__len__") and not isinstance(row, str)
            if not is_row or len(row) < 2 or any(isinstance(x, Iterable) for x in row[2:]):
                raise FstlearnError(f"{row!r:.60} is not an (input, output) pair.")
        rows = [row for row in rows if len(row) == 2 or row[2] != 0]
    if not rows:
        raise FstlearnError("There are no pairs. Give an (input, output) pair that was observed.")
    return rows


def _written(grammar: Grammar) -> Alphabet:
    """Rules that declare no segments could make an affricate, but take a solid ts as t and s."""
    inputs, outputs = grammar.input_alphabet, grammar.output_alphabet
    if not isinstance(grammar.cascade, OpenRuleCascade):
        return outputs
    kept = (s for s in outputs if s in inputs or not all(letter in inputs for letter in s))
    return replace(outputs, symbols=tuple(kept))


def _split(words: list[WordLike], alphabet: Alphabet) -> list[Word]:
    """Split words as the grammar does, letting those with unknown segments through."""
    encoded = alphabet.encode_valid(words)
    split = alphabet.decode_all(encoded.words)
    for index in (~encoded.valid).nonzero()[0].tolist():
        found, _ = discover_segments([words[index]], alphabet.labels)
        split[index] = Alphabet(tuple(found)).split(words[index])
    return split


def segment_errors(mismatches: list[Mismatch]) -> list[int]:
    """Return the edit distance from each actual output to the expected one. None is empty."""
    labels: dict[str, int] = {}

    def packed(words: Iterable[Word | None]) -> PackedWords:
        return PackedWords.pack(
            [labels.setdefault(segment, len(labels) + 1) for segment in word or ()]
            for word in words
        )

    actual, expected = packed(m.actual for m in mismatches), packed(m.expected for m in mismatches)
    return list(map(int, edit_distances(actual, expected)))
