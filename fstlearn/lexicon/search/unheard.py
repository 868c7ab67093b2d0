"""Segments that a lexicon may have though no word does. The search uses them only if they pay.

A vowel that is only ever heard stressed may be stored without its stress. And where affixes
harmonize though stems need not, an affix's vowel may be an archiphoneme: a rule that fills in a
blank leaves the stems alone, as one that changes a value could not.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from fstlearn.base.arrays import bits_of
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.marked_pairs import MarkedPairs
from fstlearn.lexicon.paradigms import Paradigms
from fstlearn.segments import Alphabet, FeatureTable, features_for
from fstlearn.segments.archiphonemes import archiphoneme, members_of

# An affix harmonizes if its vowel agrees with the next in this share of its words.
_AGREEING_SHARE = 0.9
# Fewer stems than this that do not harmonize are cheaper as exceptions.
_DISHARMONIC_STEMS = 2

# How often an affix's outermost vowel is each one, beside each other.
_VowelPairs = Counter[tuple[str, str]]


def unstressed_vowels(paradigms: Paradigms, read: MarkedPairs) -> list[str]:
    """Return the vowels that are heard only with a stress on them, without it."""
    if not (read.marked and read.marked.suprasegmentals.stress):
        return []
    heard = Alphabet(read.table.segments).decode(np.unique(read.outputs.labels))
    plain = sorted(set(map(read.marked.plain, heard)).difference(heard))
    return list(filter(features_for(plain, paradigms.given_features).has_features, plain))


def archiphoneme_labels(inventory: SegmentInventory) -> dict[int, int]:
    """Return the label of the archiphoneme for each segment that has one."""
    return {
        inventory.labels[member]: label
        for label in bits_of(inventory.archiphonemes)
        for member in members_of(*inventory.decode([label]))
    }


def unstressed_labels(inventory: SegmentInventory) -> dict[int, int]:
    """Return the label that each stressed vowel has without its stress."""
    if not inventory.stressed:
        return {}
    plain = inventory.with_values((("stress", "-"),)).tolist()
    return {x: plain[x] for x in bits_of(inventory.stressed) if plain[x] != inventory.unknown}


def archiphonemes(paradigms: Paradigms) -> list[str]:
    """Return those for the one feature whose harmony holds in most words, but not inside stems."""
    table = paradigms.features
    if not (syllabic := table.vowel_feature):
        return []
    vowels = {s for s in paradigms.alphabet if table.value(s, syllabic) == "+"}
    stems = set(paradigms.slots[0])
    outermost: dict[tuple[str, int], _VowelPairs] = defaultdict(Counter)
    tiers: dict[str, list[list[str]]] = defaultdict(list)
    for names, form in paradigms.words:
        tier = [segment for segment in form if segment in vowels]
        for stem in stems.intersection(names):
            tiers[stem].append(tier)
        for end, inner in ((0, 1), (-1, -2)) if len(tier) > 1 else ():
            if names[end] not in stems:
                outermost[names[end], end][tier[end], tier[inner]] += 1
    best: list[_VowelPairs] = []
    chosen: list[str] = []
    for feature in table.features:
        value = {vowel: table.value(vowel, feature) for vowel in vowels}
        affixes = [pairs for pairs in outermost.values() if _harmonizes(pairs, value)]
        if sum(map(Counter.total, affixes)) > sum(map(Counter.total, best)):
            disharmonic = sum(
                all(any(value[a] != value[b] for a, b in pairwise(tier)) for tier in own)
                for own in tiers.values()
            )
            found = (symbol for pairs in affixes for symbol in _alternants(pairs, value, table))
            best, chosen = affixes, sorted(set(found)) * (disharmonic >= _DISHARMONIC_STEMS)
    return chosen


def _harmonizes(pairs: _VowelPairs, value: dict[str, str]) -> bool:
    agreeing = Counter[str]()
    for (own, neighbour), count in pairs.items():
        agreeing[value[own]] += count * (value[own] == value[neighbour])
    return (
        min(agreeing["+"], agreeing["-"]) > 1
        and agreeing.total() >= _AGREEING_SHARE * pairs.total()
    )


def _alternants(pairs: _VowelPairs, value: dict[str, str], table: FeatureTable) -> Iterator[str]:
    """Pair off an affix's vowels of one value with those of the other, the nearest first."""
    plus, minus = (sorted({own for own, _ in pairs if value[own] == sign}) for sign in "+-")
    taken: set[str] = set()
    for pair in sorted(product(plus, minus), key=lambda pair: len(table.difference(*pair))):
        if taken.isdisjoint(pair):
            taken.update(pair)
            yield archiphoneme(*pair)
