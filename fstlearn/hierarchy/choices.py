"""Every choice that entropy leaves open, as one graph.

What may happen below a node depends only on its segments. So all the allowed trees share one
graph, with a vertex for each set of segments that some tree has, and counting is a sum of products
over it. That takes time in proportion to the sets, however many trees they make.
"""

from collections.abc import Collection, Iterator
from math import prod
from typing import NamedTuple, Self

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.hierarchy.contrasts import Contrast, Contrasts, Parts, SegmentsByFeature

OpenCuts = dict[str, Parts]
"""The features that may divide a set of segments, each with its parts by value."""


class Cut(NamedTuple):
    """A way to divide a set of segments, and the number of subtrees that begin with it."""

    feature: str
    parts: Parts
    trees: int


class Demands:
    """Segments that must, or must not, be specified for certain features."""

    def __init__(
        self, contrasts: Contrasts, specified: SegmentsByFeature, unspecified: SegmentsByFeature
    ) -> None:
        self._contrasts = contrasts
        self._specified = contrasts.sets_by_feature(specified)
        self._unspecified = contrasts.sets_by_feature(unspecified)
        for feature, members in self._specified.items():
            if both := members & self._unspecified.get(feature, 0):
                raise FstlearnError(
                    f"{' '.join(contrasts.segments_in(both))} cannot be both specified and "
                    f"unspecified for {feature}. Remove one of the two demands."
                )

    def __bool__(self) -> bool:
        return bool(self._specified or self._unspecified)

    def possible(self) -> bool:
        """Say whether every feature that some segment needs is contrastive at all."""
        contrasts = self._contrasts
        return all(
            contrasts.divides(contrasts.everything, feature)
            for feature, members in self._specified.items()
            if members
        )

    def permit(self, members: int, feature: str, parts: Collection[int]) -> bool:
        """Say whether `feature` may cut `members` into `parts`, given that all above is well."""
        if members & self._unspecified.get(feature, 0):
            return False
        # A feature that still divides the node has not been used above it. If the cut leaves it
        # nothing to divide in a part, then that part will never be specified for it.
        divides = self._contrasts.divides
        return not any(
            part & needing and not divides(part, needed)
            for needed, needing in self._specified.items()
            if needed != feature and divides(members, needed)
            for part in parts
        )


class ChoiceGraph:
    """The cuts open at each set of segments. In `cuts`, parts come before their wholes."""

    def __init__(
        self, contrasts: Contrasts, cuts: dict[int, OpenCuts], leaves: frozenset[int]
    ) -> None:
        self.contrasts = contrasts
        self.cuts = cuts
        self._leaves = leaves
        self.counts = counts = dict.fromkeys(leaves, 1)
        for members, open_cuts in cuts.items():
            if members not in leaves:
                counts[members] = sum(
                    prod(map(counts.__getitem__, parts.values())) for parts in open_cuts.values()
                )

    @classmethod
    def explore(cls, contrasts: Contrasts, budget: int) -> Self:
        """Follow every most informative feature, through at most `budget` sets of segments."""
        cuts: dict[int, OpenCuts] = {}

        def visit(members: int, candidates: list[Contrast]) -> None:
            dividing, residues = contrasts.weigh(members, candidates)
            least = min(residues, default=0)
            open_cuts = {
                feature: contrasts.divide(members, feature)
                for (feature, _, _), residue in zip(dividing, residues, strict=True)
                if residue == least
            }
            for parts in open_cuts.values():
                for part in parts.values():
                    if part not in cuts:
                        visit(part, dividing if part.bit_count() > 1 else [])
            cuts[members] = open_cuts
            if len(cuts) > budget:
                raise BudgetError(
                    f"The allowed trees of these {len(contrasts.segments)} segments hold more than"
                    f" {budget:,} different sets of segments. Raise the budget, or use fewer"
                    " features."
                )

        visit(contrasts.everything, contrasts.candidates)
        return cls(contrasts, cuts, frozenset(members for members in cuts if not cuts[members]))

    @property
    def count(self) -> int:
        """The number of whole trees."""
        return self.counts[self.contrasts.everything]

    def meeting(self, demands: Demands) -> Self:
        """Return the graph of just the trees that meet `demands`."""
        if not demands:
            return self
        if not demands.possible():
            return type(self)(self.contrasts, {self.contrasts.everything: {}}, frozenset())
        permitted = {
            members: {
                feature: parts
                for feature, parts in open_cuts.items()
                if demands.permit(members, feature, parts.values())
            }
            for members, open_cuts in self.cuts.items()
        }
        return type(self)(self.contrasts, permitted, self._leaves)

    def choices(self, members: int) -> Iterator[Cut]:
        """Yield the cuts of `members` that can be carried through to the leaves."""
        for feature, parts in self.cuts[members].items():
            if trees := prod(self.counts[part] for part in parts.values()):
                yield Cut(feature, parts, trees)
