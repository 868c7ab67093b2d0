"""An alphabet: its segments, their labels, and how words over it are written."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import repeat
from operator import countOf, iconcat, itemgetter
from typing import NamedTuple

import numpy as np
import pynini
from numpy.typing import NDArray

from fstlearn.base.errors import FstlearnError
from fstlearn.segments.discovery import discover_segments
from fstlearn.segments.packed import Labels, PackedWords, offsets_of
from fstlearn.segments.splitter import Splitter
from fstlearn.segments.words import (
    Word,
    WordLike,
    decomposed,
    is_run_of,
    longest_first,
    lookalike,
    normalization_units,
    normalize,
    normalize_word,
    segment_pattern,
    spell_out,
)

EPSILON = "<eps>"
# The one symbol that stands for all those that an alphabet does not list.
OTHER = "<other>"

# A byte that UTF-8 never uses.
_PADDING = b"\xff"
# Below this many words, splitting them one by one is quicker than building the trie.
_BULK_WORDS = 64
# The trie is a dense table, so alphabets of thousands of long names go without it.
_MAX_TRIE_CELLS = 1 << 24


class EncodedWords(NamedTuple):
    """Words as labels. One that could not be split is marked, and its labels mean nothing."""

    words: PackedWords
    spaced: NDArray[np.bool_]
    valid: NDArray[np.bool_]
    # The type of all the words, if encoding them has shown that they have one.
    form: type | None = None


@dataclass(frozen=True)
class Alphabet:
    """Segments in label order: the first has label 1, since 0 is epsilon.

    `spaced` says whether words are written with spaces between segments. None means that an
    output is written as its input was. `is_text` marks the alphabet of a byte or utf8 machine,
    whose symbols are single characters. `generated` lists the symbols that are the [names] of
    pynini's generated labels, and not text.
    """

    symbols: tuple[str, ...]
    spaced: bool | None = None
    is_text: bool = False
    generated: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "symbols", tuple(self.symbols))
        if "" in self.labels or EPSILON in self.labels:
            raise FstlearnError(f"A segment cannot be empty or {EPSILON}. Leave it out.")
        if len(self.labels) < len(self.symbols):
            repeated = next(s for i, s in enumerate(self.symbols, 1) if self.labels[s] != i)
            raise FstlearnError(f"The segment {repeated!r} is in the alphabet twice.")

    @classmethod
    def discover(cls, words: Iterable[WordLike], known: Iterable[str] = ()) -> "Alphabet":
        """Return the alphabet of a corpus: the known segments and all that its words use."""
        known = set(known)
        found, spaced = discover_segments(words, known)
        return cls(tuple(sorted(found | known)), spaced)

    def __len__(self) -> int:
        return len(self.symbols)

    def __iter__(self) -> Iterator[str]:
        return iter(self.symbols)

    def __contains__(self, symbol: object) -> bool:
        return symbol in self.labels

    @cached_property
    def labels(self) -> dict[str, int]:
        """The label of each segment."""
        return {symbol: label for label, symbol in enumerate(self.symbols, 1)}

    @property
    def is_open(self) -> bool:
        """Whether the alphabet has OTHER, and so takes any symbol."""
        return OTHER in self.labels

    def extended(self, symbols: Iterable[str]) -> "Alphabet":
        """Return the alphabet with more symbols. Those that it has keep their labels."""
        return replace(self, symbols=tuple(dict.fromkeys([*self.symbols, *symbols])))

    def admitting(self, symbols: Iterable[str]) -> "Alphabet":
        """Return the sorted alphabet with those of some symbols that change how no word is split.

        Solid ts would cease to be t and s if ts were a symbol.
        """
        wanted = sorted({*self.symbols, *symbols})
        is_solid = self.spaced is False
        kept = (s for s in wanted if s in self or not (is_solid and is_run_of(s, wanted)))
        return replace(self, symbols=tuple(kept))

    def characters(self, text: str) -> list[str]:
        """Split text for a text machine, which may write a letter and its accent as two."""
        pieces: list[str] = self._longest_match.findall(text)
        if all(piece in self.labels for piece in pieces) and not self._marks:
            return pieces
        # The odd parts are symbols that NFC would change, and so hide from the machine.
        parts = self._unnormalized.split(text)
        parts[::2] = map(self._normalized, parts[::2])
        pieces = self._longest_match.findall("".join(parts))
        return [part for piece in pieces for part in self._decomposed(piece)]

    def label(self, symbol: str) -> int:
        """Return the label of a segment."""
        return self.encode((symbol,))[0]

    def symbol_table(self, name: str = "segments") -> pynini.SymbolTable:
        """Return the alphabet as an OpenFst symbol table."""
        table = pynini.SymbolTable(name)
        for label, symbol in enumerate((EPSILON, *self.symbols)):
            table.add_symbol(symbol, label)
        return table

    def is_spaced(self, word: str) -> bool:
        """Say whether a string has spaces between its segments."""
        return not self._has_blank_symbol and len(word.split(maxsplit=1)) > 1

    def split(self, word: WordLike) -> Word:
        """Return the segments of a word: between its spaces, or else by longest match."""
        if self.is_text:
            segments = [piece for part in self._parts(word) for piece in self.characters(part)]
        elif isinstance(word, str) and self._has_blank_symbol:
            segments = self._longest_match.findall(normalize(word))
        elif isinstance(text := normalize_word(word), tuple):
            segments = list(text)
        else:
            segments = text.split() if self.is_spaced(text) else self._longest_match.findall(text)
        for segment in segments:
            if segment not in self.labels and not self.is_open:
                raise self._unknown(segment, word)
        return tuple(segments)

    @cached_property
    def has_two_spellings(self) -> bool:
        """Whether it is the closed alphabet of text, and has some letter in two forms.

        Those are whole and in parts, or with its marks in either order.
        """
        letters = (decomposed(s) for s in self.symbols if len(s) == 1 and decomposed(s) != s)
        return (self.is_text and not self.is_open) and (
            len({*map(unicodedata.combining, self._marks)}) > 1
            or any({*s} <= {*self.labels} for s in letters)
        )

    def split_unnormalized(self, word: WordLike) -> Word | None:
        """Return the symbols of text as it is written, if it has them and NFC would give others."""
        if not (self.has_two_spellings and isinstance(word, str)) or normalize(word) == word:
            return None
        pieces = tuple(self._longest_match.findall(word))
        return pieces if all(piece in self.labels for piece in pieces) else None

    def taken_apart(self, text: str) -> dict[str, str]:
        """Return the letters of some text that `characters` writes in parts, with those parts."""
        if text.isascii() or not (self.is_text and self._marks):
            return {}
        return {c: parts for c in sorted({*text}) if (parts := "".join(self._decomposed(c))) != c}

    def join(self, word: Sequence[str], spaced: bool = False) -> str:
        """Write a word as a string. `spaced` decides only where the alphabet has no habit."""
        return (" " if (spaced if self.spaced is None else self.spaced) else "").join(word)

    def encode(self, word: WordLike) -> Labels:
        """Return the labels of a word."""
        try:
            return tuple(map(self.labels.__getitem__, self.split(word)))
        except KeyError as error:  # An open alphabet splits more than it has labels for.
            raise self._unknown(error.args[0], word) from None

    def decode(self, labels: Iterable[int]) -> Word:
        """Return the segments that have these labels."""
        return tuple(self.symbols[label - 1] for label in labels)

    def encode_all(self, words: Iterable[WordLike]) -> PackedWords:
        """Return the labels of many words. A word that cannot be split is an error."""
        listed = list(words)
        encoded = self.encode_valid(listed)
        if not encoded.valid.all():
            self.split(listed[int(np.argmin(encoded.valid))])
        return encoded.words

    def encode_valid(self, words: Sequence[WordLike]) -> EncodedWords:
        """Return the labels of many words, marking those that cannot be split."""
        encoded = self._encode_clean(words)
        rest = np.flatnonzero(~encoded.valid)
        if not len(rest):
            return encoded
        slow: list[Labels] = []
        for index in rest.tolist():
            word = words[index]
            encoded.spaced[index] = isinstance(word, str) and self.is_spaced(word)
            try:
                slow.append(self.encode(word))
                encoded.valid[index] = True
            except FstlearnError:
                slow.append(())
        return encoded._replace(words=encoded.words.replaced(rest, PackedWords.pack(slow)))

    def decode_all(self, words: PackedWords) -> list[Word]:
        """Return many words as tuples of segments."""
        lengths = words.lengths
        segments = iter(np.array(("", *self.symbols), dtype=object).take(words.labels).tolist())
        # A zip of n times one iterator gives its next n items, far quicker than a slice does.
        cutters = np.empty(lengths.max(initial=0) + 1, dtype=object)
        for length in np.flatnonzero(np.bincount(lengths)).tolist():
            cutters[length] = zip(*[segments] * length, strict=True) if length else repeat(())
        return list(map(next, cutters.take(lengths).tolist()))

    def join_all(self, words: PackedWords, spaced: bool = False) -> list[str]:
        """Write many words as strings, as `join` does."""
        separator = self.join(("", ""), spaced)
        if len(words) < _BULK_WORDS or any("\n" in symbol for symbol in self.symbols):
            return [separator.join(word) for word in self.decode_all(words)]
        labels, empty = words.labels.astype(np.int64), words.lengths == 0
        labels[words.offsets[1:][~empty] - 1] += len(self)
        labels = np.insert(labels, words.offsets[1:][empty], 0) if empty.any() else labels
        padded = _spellings(self.symbols, separator).take(labels).tobytes()
        lines = padded.translate(None, _PADDING).decode().split("\n")
        lines.pop()
        return lines

    def _encode_clean(self, words: Sequence[WordLike]) -> EncodedWords:
        """Encode in bulk the words that need no normalizing, and mark the others as not valid."""
        count = len(words)
        none = np.zeros(count, dtype=np.bool_)
        try:
            if count >= _BULK_WORDS and isinstance(words[0], tuple) and _all_tuples(words):
                packed = self._encode_tuples(words)
                return EncodedWords(packed, none, packed.without(packed.labels == 0), tuple)
            if count >= _BULK_WORDS and self._splitter:
                lines = "\n".join(words) + "\n"  # type: ignore[arg-type]
                encoded = EncodedWords(*self._splitter.split(lines), str)
                if len(encoded.words) == count and not (
                    self._composes and normalize(lines) != lines
                ):
                    return encoded
        except TypeError:
            pass  # Tuples among strings, or what is no word: each gets its own turn.
        return EncodedWords(PackedWords.pack([()] * count), none, none.copy())

    def _encode_tuples(self, words: Sequence[WordLike]) -> PackedWords:
        """An unknown segment has label 0. Each step is one loop inside Python itself."""
        segments: list[str] = reduce(iconcat, words, [])
        labels = defaultdict(int, self.labels)
        found = itemgetter(*segments)(labels) if segments[1:2] else [labels[s] for s in segments]
        return PackedWords(_as_array(found), offsets_of(_as_array(list(map(len, words)))))

    @cached_property
    def _splitter(self) -> Splitter | None:
        spelling = "".join(self.symbols)
        too_big = len(spelling) * len(set(spelling)) > _MAX_TRIE_CELLS
        if too_big or self.is_open or any(c.isspace() and c != " " for c in spelling):
            return None
        return Splitter(self.symbols, may_be_spaced=not self._has_blank_symbol)

    @cached_property
    def _composes(self) -> bool:
        """Whether some symbol is a mark, so that text can be split without being in NFC."""
        return any(normalize(f"a{symbol[0]}") != f"a{symbol[0]}" for symbol in self.symbols)

    @cached_property
    def _has_blank_symbol(self) -> bool:
        """Where a space is itself a symbol, it separates nothing, unless words are spaced."""
        if self.is_text and self.spaced is False:
            return True
        has_blank = any(symbol.split() != [symbol] for symbol in self.symbols)
        return self.is_open or (has_blank and (self.is_text or not self.spaced))

    @cached_property
    def _marks(self) -> set[str]:
        return {s for s in self.symbols if len(s) == 1 and unicodedata.combining(s)}

    def _parts(self, word: WordLike) -> Sequence[str]:
        if not isinstance(word, str):
            normalize_word(word)  # It refuses what is no word.
            return word
        return [word] if self._has_blank_symbol else word.split()

    def _normalized(self, text: str) -> str:
        if (normal := normalize(text)) == text:
            return normal
        return "".join(u if self._hides(u) else normalize(u) for u in normalization_units(text))

    def _hides(self, unit: str) -> bool:
        """Say whether NFC would hide a mark, a jamo or a part of a vowel sign from the machine."""
        if any(map(unicodedata.combining, unit)):
            # A closed alphabet has `split_unnormalized`, for when NFC has no output.
            return self.is_open and not self._marks.isdisjoint(unit)
        return normalize(unit) not in self.labels and any(c in self.labels for c in unit)

    def _decomposed(self, character: str) -> Sequence[str]:
        if character in self.labels:
            return [character]
        if (parts := decomposed(character)) in self.labels:
            return [parts]
        return parts if self._marks.intersection(parts) else [character]

    @cached_property
    def _unnormalized(self) -> re.Pattern[str]:
        return re.compile(f"({longest_first(s for s in self.symbols if normalize(s) != s)})")

    @cached_property
    def _longest_match(self) -> re.Pattern[str]:
        long_symbols = (symbol for symbol in self.symbols if len(symbol) > 1 and symbol != OTHER)
        return re.compile(f"{longest_first(long_symbols)}|.", re.DOTALL)

    def _unknown(self, segment: str, word: WordLike) -> FstlearnError:
        if isinstance(word, str) and not self.is_spaced(word):
            # Name the whole of a marked letter, not only its mark.
            letters = segment_pattern(normalize(word), self.labels).findall(normalize(word))
            segment = next((letter for letter in letters if letter not in self), segment)
        written = word if isinstance(word, str) else " ".join(word)
        if lookalike(segment) in self:
            advice = f"The grammar spells it {spell_out(lookalike(segment))}."
        elif isinstance(word, str) and self.is_spaced(word) and len(segment) > 1:
            advice = "Put a space between all the segments of a word, or between none."
        else:
            advice = "Correct the word, or add the segment to the feature table or the data."
        message = f"Unknown segment {spell_out(segment)} in {written!r}. {advice}"
        return FstlearnError(message).about(word)


@lru_cache(maxsize=8)
def _spellings(symbols: tuple[str, ...], separator: str) -> NDArray[np.void]:
    """Return, padded to one width, an empty line and each symbol inside a word and at its end."""
    texts = ["\n", *(symbol + ending for ending in (separator, "\n") for symbol in symbols)]
    encoded = [text.encode() for text in texts]
    width = -(-max(map(len, encoded)) // 4) * 4
    return np.frombuffer(b"".join(text.ljust(width, _PADDING) for text in encoded), f"V{width}")


def _as_array(numbers: Sequence[int]) -> NDArray[np.int32]:
    try:
        return np.frombuffer(bytearray(numbers), np.uint8).astype(np.int32)
    except ValueError:  # Bytes are several times quicker, but some number is too large for one.
        return np.array(numbers, np.int32)


def _all_tuples(words: Sequence[WordLike]) -> bool:
    return countOf(map(type, words), tuple) == len(words)
