"""Paradigms: words as sequences of morphemes, each with a surface form in which none is marked."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError, suggest
from fstlearn.grammar.evaluation import unzip_pairs
from fstlearn.learners.sample import Sample
from fstlearn.segments import (
    BOUNDARY,
    Alphabet,
    FeatureTable,
    Word,
    WordLike,
    features_for,
    normalize,
)

Morphemes = tuple[str, ...]
Entry = tuple[str | Sequence[str], WordLike]


_JOINER = re.compile(r"\s*[-+=]\s*")


class Lemma(str):
    """A stem's name that is also its citation form, as in UniMorph. A word is (lemma, tags)."""

    __slots__ = ()


def has_lemmas(words: object) -> bool:
    """Say whether some words are lemmas with their tags, as a UniMorph file's are."""
    rows = words.items() if isinstance(words, Mapping) else words
    match next(iter(rows), None) if isinstance(rows, Iterable) else None:
        case ((Lemma(), _), _):
            return True
    return False


def split_morphemes(text: str) -> Morphemes:
    """Split CAT-PL, CAT+PL or CAT=PL; or, where there is no such mark, CAT PL."""
    names = _JOINER.split(text.strip())
    return tuple(filter(None, names)) if len(names) > 1 else tuple(text.split())


def as_morphemes(word: str | Sequence[str]) -> Morphemes:
    """Return the names of a word's morphemes, given as text or as a sequence."""
    if isinstance(word, str):
        return split_morphemes(normalize(word))
    if not isinstance(word, Iterable) or not all(isinstance(n, str) and n for n in word):
        raise FstlearnError(f"{word!r:.60} is not a tuple of morphemes, such as ('CAT', 'PL').")
    return tuple(Lemma(normalize(n)) if isinstance(n, Lemma) else normalize(n) for n in word)


class MorphemeAlphabet(Alphabet):
    """Morphemes as the symbols of a machine. A word over them is written CAT PL or CAT-PL."""

    _splitter = None  # Names are never run together, so longest match does not apply.

    def split(self, word: WordLike) -> Word:
        names = as_morphemes(word)
        if isinstance(word, str):
            # Names may hold hyphens or spaces themselves, so other readings are tried too.
            text = normalize(word).strip()
            readings = [(text,), tuple(text.split()), names]
            names = next((r for r in readings if all(name in self for name in r)), names)
        for name in names:
            if name not in self:
                raise FstlearnError(
                    f"{name!r} is not a morpheme of the lexicon.{suggest(name, self.symbols)}"
                ).about(word)
        return names


@dataclass(frozen=True, eq=False)
class Paradigms:
    """Distinct words in sorted order. The alphabet has just the segments that they use."""

    words: tuple[tuple[Morphemes, Word], ...]
    alphabet: Alphabet
    given_features: FeatureTable | None = None

    @classmethod
    def from_pairs(
        cls, pairs: Iterable[Entry], features: Mapping[str, Mapping[str, str]] | None = None
    ) -> "Paradigms":
        """Split the forms of (morphemes, form) pairs into segments."""
        if isinstance(pairs, str | os.PathLike):
            raise FstlearnError(f"{pairs!r:.60} is not a list of words. Use read_paradigms.")
        names, forms = unzip_pairs(pairs)
        sample = Sample.from_pairs([(form, form) for form in forms], features)
        split = sample.output_alphabet.decode_all(sample.output_alphabet.encode_all(forms))
        words = sorted(set(zip(map(as_morphemes, names), split, strict=True)))
        used = sorted({segment for form in split for segment in form})
        alphabet = Alphabet(tuple(used), sample.output_alphabet.spaced)
        for morphemes, form in words:
            _check_word(morphemes, form, alphabet)
        if not used:
            raise FstlearnError("Every form is empty. Give the surface form of each word.")
        return cls(tuple(words), alphabet, sample.given_features)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def features(self) -> FeatureTable:
        """Features for every segment: the user's whole table, or else IPA's."""
        return features_for(self.alphabet, self.given_features)

    def including(self, pairs: Iterable[Entry]) -> "Paradigms":
        """Return these words and some more, which may have new segments."""
        names, forms = unzip_pairs(pairs)
        known = Alphabet.discover(forms, {*self.alphabet, *self.features})
        more = zip(names, map(known.split, forms), strict=True)
        both = self.from_pairs([*self.words, *more], self.given_features)
        return replace(both, alphabet=replace(both.alphabet, spaced=self.alphabet.spaced))

    @cached_property
    def morphemes(self) -> Morphemes:
        """Every morpheme's name, in order."""
        return tuple(sorted({name for names, _ in self.words for name in names}))

    @cached_property
    def slots(self) -> tuple[Morphemes, ...]:
        """The morphemes, in sets of which no two share a word. The first set is the stems.

        This is a greedy colouring, so it depends on how morphemes combine and not on their names.
        """
        words = _in_order_of_sound(self.words)
        counts = Counter(name for names in words for name in dict.fromkeys(names))
        partners: dict[str, set[str]] = {name: set() for name in counts}
        for names in words:
            for name in names:
                partners[name].update(names)
        free = {names[0] for names in words if len(names) == 1}
        order = sorted(counts, key=lambda name: (name not in free, counts[name]))
        # Where few stems have some affixes, a gap can make an affix as rare as they are.
        outermost = [{names[end] for names in words} for end in (0, -1)]
        orders = [order, *(sorted(order, key=lambda m: m not in some) for some in outermost)]

        def merit(slot: Morphemes) -> tuple[int, int, bool]:
            is_on_one_side = any(some.issuperset(slot) for some in outermost)
            return sum(map(counts.__getitem__, slot)), len(slot), is_on_one_side

        stems = max((slot for each in orders for slot in _colour(each, partners)), key=merit)
        is_stem = set(stems).__contains__
        distances: dict[str, int] = {}
        for names in words:
            origin = next((at for at, name in enumerate(names) if is_stem(name)), len(names))
            for at, name in enumerate(names):
                distances[name] = max(distances.get(name, 0), at - origin, key=abs)
        slots = [stems]
        for distance in sorted(set(distances.values()), key=lambda d: (abs(d), -d)):
            slots += _colour(
                [m for m in order if distances[m] == distance and not is_stem(m)], partners
            )
        return tuple(slots)


def _in_order_of_sound(words: Sequence[tuple[Morphemes, Word]]) -> list[Morphemes]:
    """Sort words by their forms, and homophones by the other forms that their morphemes are in."""
    uses: dict[str, list[tuple[Word, int]]] = {}
    for names, form in words:
        for position, name in enumerate(names):
            uses.setdefault(name, []).append((form, position))
    sounds = {name: tuple(sorted(own)) for name, own in uses.items()}
    ranks = {sound: rank for rank, sound in enumerate(sorted(set(sounds.values())))}
    rank_of = {name: ranks[sound] for name, sound in sounds.items()}
    ordered = sorted(words, key=lambda word: (word[1], [rank_of[name] for name in word[0]]))
    return [names for names, _ in ordered]


def _colour(names: Iterable[str], partners: Mapping[str, set[str]]) -> list[Morphemes]:
    """Put each morpheme in the first set that holds none of its partners."""
    sets: list[dict[str, None]] = []
    for name in names:
        found = next((s for s in sets if not any(other in s for other in partners[name])), None)
        if found is None:
            sets.append(found := {})
        found[name] = None
    return list(map(tuple, sets))


def _check_word(morphemes: Morphemes, form: Word, alphabet: Alphabet) -> None:
    if not morphemes:
        raise FstlearnError(f"{alphabet.join(form)!r} has no morphemes. Name at least one.")
    if BOUNDARY in form:
        raise FstlearnError(
            f"{alphabet.join(form)!r} has a {BOUNDARY}. Give surface forms with no boundaries:"
            " the learner finds them."
        ).about(form)
    if max(len(form), len(morphemes)) > limits.PARADIGM_WORD_SEGMENTS:
        raise BudgetError(
            f"{'-'.join(morphemes):.40} is over the limit of {limits.PARADIGM_WORD_SEGMENTS}"
            " segments or morphemes for a word. Give one word in each cell."
        ).about(morphemes)
