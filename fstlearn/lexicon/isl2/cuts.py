"""Where one morpheme ends and the next begins: the first step of the "isl2" learner.

In the onward prefix tree over morphemes, each arc writes as much as it can. Under a progressive
process that is the allomorph of its morpheme, provided that what may follow begins in different
ways. In a paradigm with gaps it can be too much, and the excess must be pushed back. This module
lists the ways to push back that leave the fewest allomorphs, by a beam search over the words.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from heapq import nsmallest
from typing import NamedTuple, TypeAlias

from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.segments import Word

Cuts = Mapping[Morphemes, int]
"""For each node of the prefix tree, how many segments have been written on reaching it."""

Uses = frozenset[tuple[Word, Word]]
"""The allomorphs of a morpheme, each with the segment before it (none at the start of a word)."""

# The first words settle the affixes, and after them there is little to choose.
_FIRST_WORDS = 200
_WIDE_BEAM, _NARROW_BEAM = 48, 4
_MAX_CANDIDATES = 12
# One change at the edge of a morpheme touches at most two segments: one inserted, one kept.
_MAX_HEAD = 2


# Every cut so far, as a linked list of (node, cut, the rest).
_History: TypeAlias = "tuple[Morphemes, int, _History] | None"


class _Guess(NamedTuple):
    """A way to cut the words so far. `cuts` and `uses` keep only what later words can meet.

    The cost is the price of the allomorphs, and then the number of segments pushed back.
    """

    cost: tuple[int, int]
    cuts: dict[Morphemes, int]
    uses: dict[str, Uses]
    history: _History


class _Slot(NamedTuple):
    """The last morpheme of `node`, in a word, and where the onward tree ends it."""

    node: Morphemes
    surface: Word
    is_last: bool
    onward: int
    is_audible: bool


def candidate_cuts(words: Mapping[Morphemes, Word], onward: Cuts) -> Iterator[Cuts]:
    """Yield the onward tree's own cuts, then the other plausible ones, best first."""
    yield onward
    order, audible = _best_attested_first(words), unopposed(words)
    last_use: dict[object, Morphemes] = {
        part: word for word in order for part in (*word, *_nodes(word))
    }
    beam = [_Guess((0, 0), {}, {}, None)]
    for number, word in enumerate(order):
        width = _WIDE_BEAM if number < _FIRST_WORDS else _NARROW_BEAM
        for node in _nodes(word):
            slot = _Slot(node, words[word], node == word, onward[node], node[-1] in audible)
            grown = (new for old in beam for new in _extend(old, slot))
            beam = nsmallest(4 * width, grown, key=lambda guess: guess.cost)
        finished: set[object] = {part for part in (*word, *_nodes(word)) if last_use[part] == word}
        # After the last word nothing is left to tell guesses apart, yet each is a candidate.
        beam = beam if word == order[-1] else _recombine(beam, finished, width)
    for guess in beam[:_MAX_CANDIDATES]:
        if guess.cost[1]:
            yield dict(_history(guess))


def unopposed(words: Collection[Morphemes]) -> Counter[str]:
    """Count the words of each morpheme that occurs only with stems that occur nowhere else.

    The onward tree leaves such a morpheme empty, but only for want of a word to contrast with.
    """
    counts = Counter(morpheme for word in words for morpheme in word)
    for word in [word for word in words if min(map(counts.__getitem__, word)) > 1]:
        for morpheme in word:
            counts.pop(morpheme, None)
    return counts


def _nodes(word: Morphemes) -> list[Morphemes]:
    return [word[:length] for length in range(1, len(word) + 1)]


def _best_attested_first(words: Mapping[Morphemes, Word]) -> list[Morphemes]:
    """Order the words so that those of one stem are together, and full paradigms come first."""
    counts = Counter(morpheme for word in words for morpheme in word)

    def place(word: Morphemes) -> tuple[int, str, int, Morphemes]:
        stem = min(word, key=counts.__getitem__)
        return -counts[stem], stem, len(word), word

    return sorted(words, key=place)


def _extend(guess: _Guess, slot: _Slot) -> Iterator[_Guess]:
    """Yield each way to end one more morpheme."""
    node, surface = slot.node, slot.surface
    if node in guess.cuts:
        if not slot.is_last or guess.cuts[node] == len(surface):
            yield guess
        return
    start, morpheme = guess.cuts.get(node[:-1], 0), node[-1]
    uses = guess.uses.get(morpheme, frozenset())
    earliest = max(start + slot.is_audible, len(surface) * slot.is_last)
    for cut in range(slot.onward, earliest - 1, -1):
        use = surface[max(start - 1, 0) : start], surface[start:cut]
        if (price := _price(use, uses)) is not None:
            yield _Guess(
                (guess.cost[0] + price, guess.cost[1] + slot.onward - cut),
                {**guess.cuts, node: cut},
                {**guess.uses, morpheme: uses if use in uses else uses | {use}},
                (node, cut, guess.history),
            )


def _price(use: tuple[Word, Word], uses: Uses) -> int | None:
    """Charge for a new allomorph, and for a second one after the same segment."""
    if use in uses or not uses:
        return 0
    before, allomorph = use
    known = {form for _, form in uses}
    is_contradicted = any(context == before for context, _ in uses)
    if allomorph in known:
        return is_contradicted
    known.add(allomorph)
    body = max(known, key=len)[_MAX_HEAD:]
    is_one_morpheme = not body or all(form[-len(body) :] == body for form in known)
    return 1 + is_contradicted if is_one_morpheme else None


def _recombine(beam: list[_Guess], finished: set[object], width: int) -> list[_Guess]:
    """Forget what no later word can meet, and keep the cheapest of the guesses that then agree."""
    distinct: dict[object, _Guess] = {}
    for guess in sorted(beam, key=lambda guess: guess.cost):
        cuts = {node: cut for node, cut in guess.cuts.items() if node not in finished}
        uses = {name: forms for name, forms in guess.uses.items() if name not in finished}
        key = frozenset(cuts.items()), frozenset(uses.items())
        distinct.setdefault(key, guess._replace(cuts=cuts, uses=uses))
        if len(distinct) == width:
            break
    return list(distinct.values())


def _history(guess: _Guess) -> Iterator[tuple[Morphemes, int]]:
    link = guess.history
    while link:
        node, cut, link = link
        yield node, cut
