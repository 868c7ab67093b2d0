"""Candidate underlying forms: a morpheme's allomorphs, and mixtures of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, islice, product

import numpy as np

from fstlearn.induction.inventory import BOUNDARY_LABEL, SegmentInventory
from fstlearn.induction.ordered.scoring import LabelString

# An allomorph is a piece for each gap and each segment of the underlying form, in turn.
Allomorph = tuple[LabelString, ...]


def allomorphs(underlying: LabelString, surface: LabelString) -> list[list[Allomorph]]:
    """Return the shapes that each morpheme may have in one word, given as two aligned rows.

    Where the rows differ at a boundary, the surface segments there may belong to either side. So
    may the one that is left of two alike.
    """
    found = _shapes(underlying, surface)
    for at in (at for at, label in enumerate(underlying[:-1]) if ord(label) == BOUNDARY_LABEL):
        twin, heard = underlying[at + 1], surface[max(at - 1, 0) : at + 2]
        if at and underlying[at - 1] == twin and {*heard[::2]} == {twin, "\0"}:
            others = _shapes(underlying, surface[: at - 1] + heard[::-1] + surface[at + 2 :])
            found = [list(dict.fromkeys(a + b)) for a, b in zip(found, others, strict=True)]
    return found


def _shapes(underlying: LabelString, surface: LabelString) -> list[list[Allomorph]]:
    morphemes: list[list[LabelString]] = [[""]]
    is_faithful = [[True]]
    for upper, lower in zip(map(ord, underlying), map(ord, surface), strict=True):
        piece = chr(lower) if lower else ""
        if upper == BOUNDARY_LABEL:
            morphemes.append([""])
            is_faithful.append([True])
        elif upper:
            morphemes[-1] += [piece, ""]
            is_faithful[-1].append(upper == lower)
        else:
            morphemes[-1][-1] += piece
    shapes = []
    for index, (first, *rest) in enumerate(morphemes):
        starts, ends = [first], [rest[-1] if rest else ""]
        if index:
            before = morphemes[index - 1]
            starts += ["", before[-1] + first]
            if not is_faithful[index - 1][-1]:
                starts.append("".join(before[-2:]) + first)
        if index + 1 < len(morphemes):
            after = morphemes[index + 1]
            ends += ["", ends[0] + after[0]]
            if not all(is_faithful[index + 1][:2]):
                ends.append(ends[0] + "".join(after[:2]))
        pairs = dict.fromkeys(product(starts, ends))
        shapes.append([(a, *rest[:-1], z) if rest else (a + z,) for a, z in pairs])
    return shapes


class Mixer:
    """Makes candidates from allomorphs, since an underlying form may never surface whole."""

    def __init__(self, inventory: SegmentInventory) -> None:
        self._values = inventory.signs
        self._is_segment = inventory.as_mask(inventory.segments & ~inventory.archiphonemes)
        self._blends = cache(self._between)

    def candidates(
        self, form: LabelString, seen: Counter[Allomorph], limit: int
    ) -> list[LabelString]:
        """Return `form`, then its commonest allomorphs, then mixtures with the fewest changes."""
        ranked = [shape for shape, _ in seen.most_common()]
        whole = ["".join(shape) for shape in ranked[: limit * 2 // 3]]
        mixed = islice(self._mixtures(form, ranked), 4 * limit)
        return list(dict.fromkeys([form, *whole, *mixed]))[:limit]

    def _mixtures(self, form: LabelString, shapes: list[Allomorph]) -> Iterator[LabelString]:
        pieces = [""] * (2 * len(form) + 1)
        pieces[1::2] = form
        options = [
            [other for other in self._with_blends(found) if other != piece]
            for piece, found in zip(pieces, zip(pieces, *shapes, strict=True), strict=True)
        ]
        varying = [at for at, others in enumerate(options) if others]
        for count in range(1, len(varying) + 1):
            for positions in combinations(varying, count):
                for chosen in product(*(options[at] for at in positions)):
                    replaced = dict(zip(positions, chosen, strict=True))
                    yield "".join(replaced.get(at, piece) for at, piece in enumerate(pieces))

    def _with_blends(self, found: Iterable[LabelString]) -> list[LabelString]:
        pieces = list(dict.fromkeys(found))
        single = [ord(piece) for piece in pieces if len(piece) == 1][:3]
        blends = [blend for pair in combinations(single, 2) for blend in self._blends(*pair)]
        return list(dict.fromkeys([*pieces, *blends]))

    def _between(self, first: int, second: int) -> list[LabelString]:
        """Return the segments that have each value from one of two others: b, for p and β."""
        values = self._values
        is_mixed = ((values == values[first]) | (values == values[second])).all(axis=1)
        labels = np.flatnonzero(is_mixed & self._is_segment).tolist()
        return [chr(label) for label in labels if label not in (first, second)]
