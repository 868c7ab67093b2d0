"""How words are spelt while they are inflected, where that differs from how users spell them.

A Hangul syllable is taken apart into its letters, since suffixes begin inside syllables. A second
copy of the whole lemma is one mark, since no finite-state operation can write it out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from fstlearn.lexicon.inflection.parsing import Triple
from fstlearn.segments.words import decomposed, normalize

WHOLE_LEMMA = "⧉"

_SYLLABLES = re.compile("[\uac00-\ud7a3]+")
_ONSETS, _VOWELS, _CODAS = _JAMO = "[\u1100-\u1112]", "[\u1161-\u1175]", "[\u11a8-\u11c2]"
_SPELT_SYLLABLE = re.compile(f"{_ONSETS}{_VOWELS}{_CODAS}?")
# Tags double their lemmas if so many, of so many letters, are there twice.
_LEAST_DOUBLED, _LEAST_SHARE, _SHORTEST = 3, 0.3, 3


def apart(text: str) -> str:
    """Return text with its Hangul syllables taken apart."""
    return _SYLLABLES.sub(lambda match: decomposed(match[0]), text)


def joined(text: str) -> str:
    """Return text with its Hangul letters put together."""
    return _SPELT_SYLLABLE.sub(lambda match: normalize(match[0]), text)


def with_hangul(letters: Iterable[str]) -> set[str]:
    """Return some letters, the parts of any syllables, and all the syllables that those make."""
    text = apart("".join(letters))
    onsets, vowels, codas = (set(re.findall(kind, text)) for kind in _JAMO)
    return {*text, *(joined("".join(parts)) for parts in product(onsets, vowels, ["", *codas]))}


def respelt(words: Sequence[Triple]) -> list[Triple]:
    """Return words as they are inflected."""
    words = [Triple(apart(lemma), tags, apart(form)) for lemma, tags, form in words]
    sizes, doubled = Counter(word.tags for word in words), defaultdict[str, set[str]](set)
    for lemma, tags, form in words:
        if len(lemma) >= _SHORTEST and form.count(lemma) > 1:
            doubled[tags].add(lemma)
    doubling = {
        tags
        for tags, lemmas in doubled.items()
        if len(lemmas) >= max(_LEAST_DOUBLED, _LEAST_SHARE * sizes[tags])
    }
    return [
        word._replace(form=with_mark(word.lemma, word.form)) if word.tags in doubling else word
        for word in words
    ]


def with_mark(lemma: str, form: str) -> str:
    """Return a form with the mark for any second copy of its lemma."""
    before, first, rest = form.partition(lemma)
    return before + first + rest.replace(lemma, WHOLE_LEMMA, 1)


def repeated(form: str) -> set[str]:
    """Return the stretches that a form has twice, and so could be its doubled lemma."""
    ends = range(len(form) + 1)
    stretches = {form[start:end] for start in ends for end in ends[start + _SHORTEST :]}
    return {stretch for stretch in stretches if form.count(stretch) > 1}


def written(lemma: str, form: str) -> str:
    """Return a lemma's form as users spell it."""
    return joined(form.replace(WHOLE_LEMMA, apart(lemma)))
