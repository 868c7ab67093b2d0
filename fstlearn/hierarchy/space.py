"""The trees that entropy allows: every way of choosing among tied features.

Each node chooses freely, so two branches of an allowed tree may break the same tie in opposite
ways. `orders` deals with the trees that one order of features gives.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from fstlearn.base import limits
from fstlearn.hierarchy.choices import ChoiceGraph, Demands
from fstlearn.hierarchy.contrasts import Contrasts, SegmentsByFeature
from fstlearn.hierarchy.inventory import InventoryLike
from fstlearn.hierarchy.node import Divisions, Node
from fstlearn.hierarchy.tree import Hierarchy

Precedence = tuple[str, str]
"""A higher feature and a lower one."""


def count_trees(inventory: InventoryLike, *, budget: int = limits.TIED_SEGMENT_SETS) -> int:
    """Count the trees that entropy allows, without listing them.

    Args:
        inventory: a feature table, or IPA segments in a list or a string such as "i e a o u".
        budget: how many different sets of segments the trees may hold between them.

    Raises:
        FstlearnError: a segment is repeated, or has no features.
        BudgetError: the trees hold more sets than that.
    """
    return allowed_trees(inventory, budget=budget).count


def allowed_trees(
    inventory: InventoryLike,
    *,
    specified: SegmentsByFeature = (),
    unspecified: SegmentsByFeature = (),
    budget: int = limits.TIED_SEGMENT_SETS,
) -> "TreeSpace":
    """Return the trees that entropy allows, to count, list or compare.

    Args:
        inventory: a feature table, or IPA segments in a list or a string such as "i e a o u".
        specified, unspecified: as in {"cg": "ɓ ɗ"}. Only the trees are kept in which those
            segments are, or are not, specified for those features.
        budget: how many different sets of segments the trees may hold between them.

    Returns:
        The trees, each built when it is asked for. There may be none.

    Raises:
        FstlearnError: a name is unknown, or the two demands contradict each other.
        BudgetError: the trees hold more sets than the budget.
    """
    contrasts = Contrasts(inventory)
    demands = Demands(contrasts, specified, unspecified)
    return TreeSpace(ChoiceGraph.explore(contrasts, budget).meeting(demands))


@dataclass(frozen=True, repr=False)
class TreeSpace:
    """Allowed trees, built only when asked for. Iterate over it, or index it.

    There is no len(), because `count` is often too large for one.
    """

    _graph: ChoiceGraph

    @property
    def count(self) -> int:
        """The number of trees."""
        return self._graph.count

    def __bool__(self) -> bool:
        return self.count > 0

    def __iter__(self) -> Iterator[Hierarchy]:
        return (self[index] for index in range(self.count))

    def __getitem__(self, index: int) -> Hierarchy:
        """Build one tree. `space[random.randrange(space.count)]` samples uniformly."""
        if not -self.count <= index < self.count:
            raise IndexError(f"There is no tree {index}: there are {self.count} trees.")
        return Hierarchy(_numbered_tree(self._graph, index % self.count))

    def precedences(self, *, strict: bool = True) -> tuple[Precedence, ...]:
        """Return the pairs (higher, lower) of features on which all the trees agree.

        No tree uses the lower one except under the higher one. Without `strict`, it is enough
        that some tree has the lower one under the higher one, and that none has the reverse.
        """
        above = _features_above(self._graph)
        return tuple(
            (higher, lower)
            for higher in above
            for lower in above
            if higher in (above[lower].always if strict else above[lower].sometimes)
            and lower not in above[higher].sometimes
        )

    def to_record(self) -> dict[str, Any]:
        """Return the count and the precedences as JSON values."""
        return {
            "count": self.count,
            "precedences": self.precedences(),
            "never_reversed": self.precedences(strict=False),
        }

    def __repr__(self) -> str:
        return f"<TreeSpace of {self.count:,} trees>"

    def __str__(self) -> str:
        lines = [f"Allowed trees: {self.count:,}"]
        strict = self.precedences()
        weak = [pair for pair in self.precedences(strict=False) if pair not in strict]
        for heading, pairs in (("In every tree:", strict), ("Otherwise never reversed:", weak)):
            if pairs:
                lines += [heading, *(f"  {line}" for line in format_precedences(pairs))]
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def _numbered_tree(graph: ChoiceGraph, number: int) -> Node:
    """Read a tree's number as a choice of feature, followed by one digit for each part."""
    cuts: Divisions = {}
    pending = [(graph.contrasts.everything, number)]
    for members, index in pending:
        for feature, parts, trees in graph.choices(members):
            if index < trees:
                cuts[members] = feature
                for part in parts.values():
                    index, within_part = divmod(index, graph.counts[part])
                    pending.append((part, within_part))
                break
            index -= trees
    return Node(graph.contrasts, graph.contrasts.everything, cuts)


def format_precedences(precedences: Iterable[Precedence]) -> list[str]:
    """Write one line for each higher feature, such as "ATR > high, low"."""
    lower_features = defaultdict(list)
    for higher, lower in precedences:
        lower_features[higher].append(lower)
    return [f"{higher} > {', '.join(lower)}" for higher, lower in lower_features.items()]


class _Above(NamedTuple):
    """The features on some of the ways down to a place, and those on all of them."""

    sometimes: frozenset[str]
    always: frozenset[str]

    def through(self, feature: str) -> "_Above":
        return _Above(self.sometimes | {feature}, self.always | {feature})

    def merged(self, other: "_Above | None") -> "_Above":
        if other is None:
            return self
        return _Above(self.sometimes | other.sometimes, self.always & other.always)


def _features_above(graph: ChoiceGraph) -> dict[str, _Above]:
    """Find what stands above each feature, by one pass from the largest sets to the smallest."""
    above_set = {graph.contrasts.everything: _Above(frozenset(), frozenset())}
    above_feature: dict[str, _Above] = {}
    for members in sorted(graph.cuts, key=int.bit_count, reverse=True):
        if (above := above_set.get(members)) is None:
            continue
        for feature, parts, _ in graph.choices(members):
            above_feature[feature] = above.merged(above_feature.get(feature))
            for part in parts.values():
                above_set[part] = above.through(feature).merged(above_set.get(part))
    return above_feature
