"""A lexicon and a phonology together, with the words that they were learned from."""

import re
from collections import ChainMap, Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType
from typing import TypeVar

from fstlearn.grammar import Grammar
from fstlearn.lexicon.paradigms import MorphemeAlphabet, Morphemes, Paradigms
from fstlearn.segments import BOUNDARY, Word, WordLike

Words = Sequence[tuple[Morphemes, Word]]
# A word's morphemes, with None for its stem.
AffixFrame = tuple[str | None, ...]
# The search knows morphemes by number.
_Name = TypeVar("_Name", str, int)

# In an affix, this stands for a copy of the whole stem.
COPY = "⟨stem⟩"
# It joins the listed forms of an affix into one symbol.
ALLOMORPHS = "~"


def class_mark(number: int) -> str:
    """Return the symbol that follows the stems of an inflection class. Class 1 has none."""
    return f"⟨{number}⟩"


def diacritic(affix: str) -> str:
    """Return the symbol by which rules ask for an affix. It is no mark of a class, nor a copy."""
    return "⟨" + re.sub(r"\W|^(?=\d+$|stem$)", ".", affix) + "⟩"


def frame_of(names: tuple[_Name, ...], stems: Collection[_Name]) -> tuple[_Name | None, ...]:
    """Return a word without its stem."""
    return tuple(None if name in stems else name for name in names)


def in_frame(stem: _Name, frame: tuple[_Name | None, ...]) -> tuple[_Name, ...]:
    """Return the word that has a stem and some affixes."""
    return tuple(stem if name is None else name for name in frame)


class Morphophonology:
    """What derives a word, and so all that a derivation or the inference of a new form needs.

    An `Analysis` adds what the data says about it, and is a Grammar. `fixed` names the morphemes
    whose forms the user gave.
    """

    def __init__(
        self,
        lexicon: Mapping[str, Word],
        phonology: Grammar,
        paradigms: Paradigms,
        fixed: Iterable[str] = (),
    ) -> None:
        self.fixed = tuple(sorted(fixed))
        self.lexicon: Mapping[str, Word] = MappingProxyType(dict(sorted(lexicon.items())))
        self.phonology = phonology
        self.paradigms = paradigms
        self._morphemes = MorphemeAlphabet(tuple(self.lexicon), spaced=True)
        self._boundary: Word = (BOUNDARY,) if BOUNDARY in phonology.input_alphabet else ()

    @cached_property
    def stems(self) -> frozenset[str]:
        """The names of the stems."""
        return frozenset(self.paradigms.slots[0])

    @cached_property
    def frames(self) -> set[AffixFrame]:
        """The sets of affixes that the data has."""
        return {self.frame(names) for names, _ in self.paradigms.words}

    @cached_property
    def bigrams(self) -> tuple[Counter[tuple[str, str]], Counter[str]]:
        """How often the stems have each two symbols in a row, and each one. An edge is empty."""
        stems = [("", *self.lexicon[m], "") for m in self.stems if m in self.lexicon]
        pairs = Counter(pair for stem in stems for pair in pairwise(stem))
        return pairs, Counter(symbol for stem in stems for symbol in stem[1:])

    def frame(self, names: Morphemes) -> AffixFrame:
        """Return a word without its stem."""
        return frame_of(names, self.stems)

    def cells(self, frames: Iterable[AffixFrame]) -> set[Morphemes]:
        """Return every stem with each of some sets of affixes."""
        return {in_frame(stem, frame) for frame in frames for stem in self.stems}

    def underlying(self, morphemes: WordLike) -> Word:
        """Return the word that the phonology takes, with + between morphemes if it reads +.

        Raises:
            FstlearnError: A morpheme is not in the lexicon.
        """
        return self._joined(self._morphemes.split(morphemes), self.lexicon)

    def regular(self, words: Iterable[Morphemes]) -> list[Word | None]:
        """Return what the rules make of some words, whether or not they are exceptions."""
        return self.phonology.apply_all([self.underlying(names) for names in words])

    def supposing(self, name: str, forms: Iterable[Word], word: Morphemes) -> list[Word | None]:
        """Return what the rules would make of a word, with each of some forms for one morpheme."""
        lexicons = (ChainMap({name: form}, self.lexicon) for form in forms)  # type: ignore[arg-type]
        return self.phonology.apply_all([self._joined(word, lexicon) for lexicon in lexicons])

    def _joined(self, names: Morphemes, lexicon: Mapping[str, Word]) -> Word:
        word: Word = ()
        for name in names:
            if form := lexicon[name]:
                word = word + self._boundary + form if word else form
        if COPY not in word:
            return word
        stems = (lexicon[m] for m in names if m in self.stems or m not in self.lexicon)
        stem = next(stems, ())
        return tuple(x for symbol in word for x in (stem if symbol == COPY else (symbol,)))
