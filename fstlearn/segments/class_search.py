"""The search for the shortest class that describes a set of segments.

Sets of segments are integers used as bit sets, in the order of the table.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fstlearn.segments.classes import SegmentClass
from fstlearn.segments.features import FeatureTable
from fstlearn.segments.marks import canonical_name
from fstlearn.segments.words import BOUNDARY

Value = tuple[str, str]

# Among equally short descriptions, phonologists reach for these features first.
_PREFERRED = "syllabic sonorant voice nasal consonantal continuant high low back round".split()  # noqa: SIM905
# Past this many steps the search keeps the best description so far.
_MAX_SEARCH_STEPS = 20_000


def in_order_of_preference(features: Iterable[str]) -> list[str]:
    """Return features with the usual ones first, since ties between classes go to those."""
    ranks = {name: rank for rank, name in enumerate(_PREFERRED)}
    return sorted(features, key=lambda feature: ranks.get(canonical_name(feature), len(ranks)))


def describe(
    table: FeatureTable, segments: Iterable[str], dont_care: Iterable[str] = ()
) -> SegmentClass:
    """Return the shortest class with all of `segments`, and no others but any of `dont_care`.

    One segment is written as itself. Otherwise a natural class is preferred; a set that is none
    becomes a union of classes and symbols, or the complement of one, whichever is shorter.
    """
    search = _ClassSearch.of(table)
    wanted = search.bits(segments)
    unwanted = search.bits(table.segments) & ~wanted & ~search.bits(dont_care)
    if wanted.bit_count() > 1 and (values := search.shortest(wanted, unwanted)) is not None:
        return min(SegmentClass(values), search.listed(wanted), key=lambda option: option.size)
    options = [search.union(wanted, unwanted)]
    if wanted.bit_count() > 2 and not wanted & ~search.everything:
        options.append(replace(search.union(unwanted & search.everything, wanted), negated=True))
    return min(options, key=lambda option: option.size)


@dataclass(frozen=True)
class _ClassSearch:
    table: FeatureTable
    everything: int
    extensions: dict[Value, int]
    positions: dict[str, int]

    @classmethod
    def of(cls, table: FeatureTable) -> "_ClassSearch":
        def as_bits(mask: NDArray[np.bool_]) -> int:
            return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")

        everything = as_bits(np.array([name != BOUNDARY for name in table.segments], np.bool_))
        extensions = {
            (feature, value): everything
            & as_bits(table.matrix[:, table.features.index(feature)] == value)
            for feature in in_order_of_preference(table.features)
            for value in "+-"
        }
        return cls(table, everything, extensions, {name: i for i, name in enumerate(table)})

    def bits(self, segments: Iterable[str]) -> int:
        chosen = set(segments)
        for unknown in chosen - self.positions.keys():
            self.table.row(unknown)
        return sum(1 << self.positions[segment] for segment in chosen)

    def symbols(self, bits: int) -> list[str]:
        return [name for name, position in self.positions.items() if bits >> position & 1]

    def listed(self, bits: int) -> SegmentClass:
        return SegmentClass.of(*self.symbols(bits))

    def closure(self, wanted: int) -> int:
        """Return the smallest natural class that holds the wanted segments."""
        members = self.everything
        for extension in self.extensions.values():
            if not wanted & ~extension:
                members &= extension
        return members

    def shortest(self, wanted: int, unwanted: int) -> tuple[Value, ...] | None:
        """Find a smallest set of shared values that shuts out every unwanted segment."""
        if wanted & ~self.everything or self.closure(wanted) & unwanted:
            return None
        shared = {value: bits for value, bits in self.extensions.items() if not wanted & ~bits}
        order = list(shared)
        best, steps = tuple(order), 0

        def extend(chosen: tuple[Value, ...], left: int) -> None:
            nonlocal best, steps
            steps += 1
            if not left:
                best = min(best, chosen, key=len)
            elif len(chosen) + 1 < len(best) and steps < _MAX_SEARCH_STEPS:
                # Some value must shut out the first segment left, so only those need trying.
                useful = [value for value in order if left & -left & ~shared[value]]
                for value in sorted(useful, key=lambda value: bool(left & shared[value])):
                    extend((*chosen, value), left & shared[value])

        extend((), unwanted & self.everything)
        return tuple(sorted(best, key=order.index))

    def union(self, wanted: int, unwanted: int) -> SegmentClass:
        """Cover the wanted segments greedily with natural classes, and list what is left."""
        parts: list[SegmentClass | str] = []
        left = wanted
        while left:
            options = []
            for members in self._largest_classes(left, unwanted):
                values = self.shortest(members & left, unwanted) or ()
                options.append(((members & left).bit_count() - len(values), members, values))
            saving, members, values = max(options, key=lambda o: o[0], default=(0, 0, ()))
            if saving <= 0:
                break
            parts.append(SegmentClass(values))
            left &= ~members
        parts += self.symbols(left)
        if len(parts) == 1 and isinstance(parts[0], SegmentClass):
            return parts[0]
        return SegmentClass(among=tuple(parts))

    def _largest_classes(self, wanted: int, unwanted: int) -> list[int]:
        """Grow classes from the wanted segments, as far as they go without an unwanted one."""
        singles = [1 << i for i in self.positions.values() if (wanted & self.everything) >> i & 1]
        classes = [bits for bits in self.extensions.values() if not bits & unwanted]
        grown = 0
        for seed in singles:
            if not seed & grown and not (members := self.closure(seed)) & unwanted:
                for other in singles:
                    if other & ~members and not (wider := self.closure(members | other)) & unwanted:
                        members = wider
                classes.append(members)
                grown |= members
        return [members for members in classes if (members & wanted).bit_count() > 1]
