"""Inflections of kinds that an analysis cannot state, and that rules would only imitate.

They are named, their words are kept from the search, and the machines list them.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from fstlearn.machines.onward import common_prefix
from fstlearn.segments import Word

_LEAST_WORDS, _LEAST_SHARE = 4, 0.8

_Pairs = Sequence[tuple[Word, Word]]


def unstated_pattern(pairs: _Pairs, is_vowel: Callable[[str], bool]) -> tuple[str, Word] | None:
    """Name what makes an inflection's forms from their bases, and give any affix that it has."""
    least = max(_LEAST_WORDS, _LEAST_SHARE * len(pairs))
    insertions = [_insertions(*pair) for pair in pairs]
    for affix, count in Counter(x for found in insertions for x in found).most_common(1):
        # An affix that only changes places with the next segment is phonology's.
        inside = sum(found.get(affix, 0) > 1 for found in insertions)
        if count >= least and inside >= _LEAST_WORDS and len(affix) > 1:
            return f"an infix -{''.join(affix)}- in varying places", affix

    def parts(word: Word) -> tuple[Word, Word]:
        vowels = tuple(filter(is_vowel, word))
        return tuple(x for x in word if x not in vowels), vowels

    melodies: Counter[Word] = Counter()
    for base, form in pairs:
        (root, old), (consonants, new) = parts(base), parts(form)
        # What has a base's vowels, in order, has only gained or lost some.
        is_replaced = old[:1] != new[:1] and old[-1:] != new[-1:]
        if root == consonants and len(new) > 1 and is_replaced and not is_vowel(form[-1]):
            melodies[new] += 1
    for melody, count in melodies.most_common(1):
        if count >= least:
            return f"a pattern of vowels {'…'.join(melody)} between the consonants of a root", ()
    return None


def _insertions(base: Word, form: Word) -> dict[Word, int]:
    """Return each string whose insertion makes a form, and how far from an edge it must be."""
    size, found = len(form) - len(base), dict[Word, int]()
    first = len(base) - len(common_prefix(base[::-1], form[::-1]))
    for at in range(first, len(common_prefix(base, form)) + 1) if size > 0 else ():
        affix = form[at : at + size]
        found[affix] = min(found.get(affix, at), at, len(base) - at)
    return found
