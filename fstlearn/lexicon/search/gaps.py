"""The cells that a stem lacks, and how it might sound in them.

The one word that would show a stem's underlying form may be missing. With only its own allomorphs
to choose from, that stem would count against the very rule that its peers call for.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import dropwhile, islice, product

from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.ordered.scoring import LabelString
from fstlearn.lexicon.search.allomorphs import Allomorph

# A word's morphemes, with None for its stem.
CellFrame = tuple[int | None, ...]
# What each segment at a stem's edge becomes in another cell, from the outermost inwards.
_Alternation = tuple[tuple[LabelString, LabelString], ...]

_MOST_GUESSES, _MOST_PEERS, _MOST_CELLS = 4, 40, 4


class StemCells:
    """The `frames` of each stem's words, and its `gaps`: others that go with all of those."""

    def __init__(
        self, frames: Mapping[int, Sequence[CellFrame]], inventory: SegmentInventory
    ) -> None:
        self.frames, self._inventory = frames, inventory
        self._having = defaultdict[CellFrame, list[int]](list)
        beside = defaultdict[CellFrame, set[CellFrame]](set)
        for stem, own in frames.items():
            for frame in own:
                self._having[frame].append(stem)
                beside[frame].update(own)
        rank = {frame: (-len(x), n) for n, (frame, x) in enumerate(self._having.items())}
        self.gaps = {
            stem: sorted(lacking, key=rank.__getitem__)
            for stem, own in frames.items()
            if (lacking := set.intersection(*map(beside.__getitem__, own)).difference(own))
        }
        self._changed = cache(self._change)

    def guesses(
        self, heard: Mapping[int, Mapping[CellFrame, Allomorph]], ends: Sequence[int]
    ) -> dict[int, list[LabelString]]:
        """Return the allomorphs that stems would have in their gaps, if they were like peers.

        `heard` has each stem's allomorph in each frame. They alternate at some `ends`, 0 or -1.
        """

        @cache
        def alternations(known: CellFrame, gap: CellFrame, step: int) -> Counter[_Alternation]:
            peers = (heard[peer] for peer in self._having[gap] if known in heard[peer])
            pairs = ((peer[known], peer[gap]) for peer in islice(peers, _MOST_PEERS))
            return Counter(x for pair in pairs for x in _alternations(*pair, step))

        found, steps = {}, [-1 if end else 1 for end in ends]
        for stem, gaps in self.gaps.items():
            votes, own = Counter[LabelString](), {f: "".join(x) for f, x in heard[stem].items()}
            for known, gap, step in product(islice(own, _MOST_CELLS), gaps[:_MOST_CELLS], steps):
                for alternation, count in alternations(known, gap, step).items():
                    votes["".join(self._applied(alternation, own[known][::step]))[::step]] += count
            new = (form for form, _ in votes.most_common() if form and form not in own.values())
            found[stem] = list(islice(new, _MOST_GUESSES))
        return found

    def _applied(self, alternation: _Alternation, form: LabelString) -> Iterator[LabelString]:
        """Yield the pieces of a form, or none if its vowels and consonants lie otherwise."""
        pieces, rest = [], form
        for old, new in alternation:
            if old and not (rest and self._is_vowel(old) == self._is_vowel(rest[0])):
                return
            pieces.append(self._changed(rest[0], old, new) if old and new else new)
            rest = rest[len(old) :]
        yield from (*pieces, rest)

    def _is_vowel(self, label: LabelString) -> bool:
        return any(labels >> ord(label) & 1 for labels in self._inventory.major_classes[:1])

    def _change(self, label: LabelString, old: LabelString, new: LabelString) -> LabelString:
        """Return what is to a segment as one other is to another."""
        inventory = self._inventory
        if label == old:
            return new
        made = inventory.changed(ord(label), dict(inventory.difference(ord(old), ord(new))))
        return chr(made) if inventory.attested >> made & 1 else label


def _alternations(first: Allomorph, second: Allomorph, step: int) -> Iterator[_Alternation]:
    """Yield how two allomorphs differ, as far in as they do, if that is segment by segment.

    What the second gains may be epenthetic, so its other changes are also yielded without that.
    """
    pairs = [pair for pair in zip(first, second, strict=True) if any(pair)][::-step]
    whole = tuple(dropwhile(lambda pair: pair[0] == pair[1], pairs))[::-1]
    if whole and all(len(piece) < 2 for pair in whole for piece in pair):
        yield from dict.fromkeys([whole, tuple(pair for pair in whole if pair[0])])
