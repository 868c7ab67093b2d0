"""Find the orders under which ID3 gives the specifications that an analysis needs.

An order picks a feature at a node exactly when that feature precedes all that tie with it. So
the search goes down the tree and gathers precedences, and abandons a choice that contradicts
earlier ones. It stops above any subtree that meets the demands whatever is chosen in it, so
each answer is a family of orders. The families are disjoint, and together they are complete.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.hierarchy.choices import ChoiceGraph, Demands
from fstlearn.hierarchy.contrasts import Contrasts, SegmentsByFeature
from fstlearn.hierarchy.inventory import InventoryLike
from fstlearn.hierarchy.space import Precedence, format_precedences

_Below = dict[str, frozenset[str]]
"""A partial order: for each feature, all that must follow it, directly or not."""


@dataclass(frozen=True)
class OrderFamily:
    """All the orders that respect some `precedences`. `order` is one of them."""

    precedences: tuple[Precedence, ...]
    order: tuple[str, ...]

    def __str__(self) -> str:
        if not self.precedences:
            return "Any order"
        conditions = "; ".join(format_precedences(self.precedences))
        return f"Any order with {conditions}\n  such as {' > '.join(self.order)}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def find_orders(
    inventory: InventoryLike,
    *,
    specified: SegmentsByFeature = (),
    unspecified: SegmentsByFeature = (),
    budget: int = limits.TIED_SEGMENT_SETS,
) -> Iterator[OrderFamily]:
    """Lazily find the orders with which `id3` does, or does not, specify segments for features.

    Args:
        inventory, specified, unspecified: as for `allowed_trees`.
        budget: the most sets of segments in the allowed trees, and steps to the next family.

    Returns:
        Disjoint families of orders, which together are all that meet the demands.

    Raises:
        FstlearnError: a name is unknown, or the two demands contradict each other.
        BudgetError: the budget ran out, at once or on the way to the next family.
    """
    contrasts = Contrasts(inventory)
    demands = Demands(contrasts, specified, unspecified)
    allowed = ChoiceGraph.explore(contrasts, budget)
    found = _partial_orders(allowed, allowed.meeting(demands), budget)
    return (_family(below) for below in found)


def _partial_orders(allowed: ChoiceGraph, wanted: ChoiceGraph, budget: int) -> Iterator[_Below]:
    def undecided(sets: Iterable[int]) -> list[int]:
        return [members for members in sets if wanted.counts[members] < allowed.counts[members]]

    unordered: _Below = dict.fromkeys(allowed.contrasts.order, frozenset())
    stack = [(undecided([allowed.contrasts.everything]), unordered)]
    steps = 0
    while stack:
        pending, below = stack.pop()
        if not pending:
            steps = 0
            yield below
            continue
        if (steps := steps + 1) > budget:
            raise BudgetError(
                f"The search for the next order gave up after {budget:,} steps."
                " Raise the budget, or make fewer demands."
            )
        # The set with the fewest subtrees left is the likeliest to expose a contradiction.
        members, *others = sorted(pending, key=wanted.counts.__getitem__)
        for feature, parts, _ in reversed(list(wanted.choices(members))):
            rivals = allowed.cuts[members].keys() - {feature}
            if not any(feature in below[rival] for rival in rivals):
                stack.append((others + undecided(parts.values()), _ranked(below, feature, rivals)))


def _ranked(below: _Below, feature: str, rivals: set[str]) -> _Below:
    """Return the partial order with `feature`, and so all that precede it, above `rivals`."""
    added = rivals.union(*(below[rival] for rival in rivals))
    return {
        other: lower | added if other == feature or feature in lower else lower
        for other, lower in below.items()
    }


def _family(below: _Below) -> OrderFamily:
    # A feature has more below it than any that it precedes.
    order = tuple(sorted(below, key=lambda feature: -len(below[feature])))
    precedences = []
    for higher in order:
        direct = below[higher].difference(*(below[middle] for middle in below[higher]))
        precedences += [(higher, lower) for lower in order if lower in direct]
    return OrderFamily(tuple(precedences), order)
