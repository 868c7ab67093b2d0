"""Total reduplication, which no finite-state rule can state, and so is kept from the search."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import takewhile

from fstlearn.lexicon.morphophonology import COPY, Words
from fstlearn.lexicon.paradigms import Morphemes, Paradigms
from fstlearn.segments import Word

_WORDS_COMPARED, _LEAST_WORDS = 60, 3
# In so many of an affix's words the stem is there twice, and in so many nearly twice.
_EXACT_SHARE, _NEAR_SHARE = 0.5, 0.8


def copying_affixes(paradigms: Paradigms) -> Iterator[tuple[Morphemes, float]]:
    """Yield each affix, or the two parts of one, that doubles the stem, and how often exactly."""
    stems, words_of = set(paradigms.slots[0]), defaultdict[str, list[int]](list)
    for index, (names, _) in enumerate(paradigms.words):
        for name in dict.fromkeys(names):
            words_of[name].append(index)
    groups = defaultdict[tuple[int, ...], list[str]](list)
    for name in (name for slot in paradigms.slots[1:] for name in slot):
        groups[tuple(words_of[name])].append(name)
    for indices, group in groups.items():
        pairs = []
        for names, form in (paradigms.words[at] for at in indices[:_WORDS_COMPARED]):
            family = (paradigms.words[at] for m in names if m in stems for at in words_of[m])
            if others := [other for word, other in family if group[0] not in word]:
                pairs.append((min(others, key=len), form))
        # What all the stems' shortest forms share is an affix.
        bases = without_shared_ends([base for base, _ in pairs])
        compared = [(base, form) for base, (_, form) in zip(bases, pairs, strict=True) if base]
        exact = [base for base, form in compared if len(base) > 1 and _around(form, base)]
        near = sum(
            any(_around(form, part) for part in (base, *[base[1:], base[:-1]] * (len(base) > 3)))
            for base, form in compared
        )
        is_usual = len(exact) >= _EXACT_SHARE * len(pairs) and near >= _NEAR_SHARE * len(pairs)
        if is_usual and len(set(exact)) >= _LEAST_WORDS:
            yield tuple(group), len(exact) / len(pairs)


def copied_forms(
    affixes: Morphemes, words: Words, lexicon: Mapping[str, Word], stems: Collection[str]
) -> dict[str, Word]:
    """Return the forms of a copying affix's parts, and of any stems that only its words have."""
    layouts: Counter[tuple[Word, Word, Word]] = Counter()
    unknown, before, after = {}, list[str](), list[str]()
    for names, form in words:
        left = tuple(takewhile(lambda name: name not in stems, names))
        if len(left) == len(names) or affixes[0] not in names:
            continue
        stem, *right = names[len(left) :]
        before, after = ([m for m in side if m in affixes] for side in (left, right))
        start, end = (sum(len(lexicon.get(m, ())) for m in side) for side in (left, right))
        rest = form[start : len(form) - end]
        if stem not in lexicon:
            unknown[stem] = rest
        elif layout := _around(rest, lexicon[stem]):
            layouts[layout] += 1
    first, middle, last = max(layouts, key=layouts.__getitem__, default=((), (), ()))
    forms: dict[str, Word] = dict.fromkeys(affixes, ())
    if after:
        forms |= {after[0]: (*middle, COPY, *last)} | dict.fromkeys(before[-1:], first)
    else:
        forms[before[-1]] = (*first, COPY, *middle)
    for stem, rest in unknown.items():
        size = (len(rest) - len(first + middle + last)) // 2
        forms[stem] = rest[len(first) : len(first) + max(size, 1)]
    return forms


def _around(word: Word, part: Word) -> tuple[Word, Word, Word] | None:
    """Return what stands before, between and after two copies of a part of a word, if it has so."""
    size = len(part)
    starts = [at for at in range(len(word) - size + 1) if word[at : at + size] == part]
    if not starts or starts[-1] < starts[0] + size:
        return None
    return word[: starts[0]], word[starts[0] + size : starts[-1]], word[starts[-1] + size :]


def without_shared_ends(forms: Sequence[Word]) -> Sequence[Word]:
    """Return forms without what they all begin with, and what they all end with."""
    for _ in range(2):
        columns = zip(*forms, strict=False)
        shared = sum(takewhile(bool, (len(set(column)) == 1 for column in columns)))
        forms = [form[shared:][::-1] for form in forms]
    return forms
