"""Test a proposed order against Chandlee's hypothesis (5).

The hypothesis is that a less informative feature never needs to be ordered above a more
informative one. So the tree that the order gives by successive division is compared with the
one that ID3 gives when the order only breaks ties.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from fstlearn.hierarchy.contrasts import SegmentsByFeature
from fstlearn.hierarchy.division import id3, successive_division
from fstlearn.hierarchy.inventory import InventoryLike, OrderLike
from fstlearn.hierarchy.node import Node, braced
from fstlearn.hierarchy.tree import Hierarchy


class Parting(NamedTuple):
    """A node that both trees have, and divide by different features."""

    segments: tuple[str, ...]
    proposed: str
    proposed_gain: float
    chosen: str
    chosen_gain: float

    def __str__(self) -> str:
        return (
            f"At {braced(self.segments)} the order takes {self.proposed}"
            f" ({self.proposed_gain:.3f} bits), and ID3 takes {self.chosen}"
            f" ({self.chosen_gain:.3f} bits)."
        )


class Difference(NamedTuple):
    """The segments that only one of the two trees specifies for a feature."""

    feature: str
    only_proposed: tuple[str, ...]
    only_id3: tuple[str, ...]

    def __str__(self) -> str:
        sides = {"the order": self.only_proposed, "ID3": self.only_id3}
        return f"{self.feature}: " + "; ".join(
            f"only {side} specifies {' '.join(segments)}"
            for side, segments in sides.items()
            if segments
        )


@dataclass(frozen=True)
class OrderCheck:
    """How a proposed order fares.

    `verdict` is "same tree", "same specifications", "same where it matters" or "different".
    `divergences` are the highest nodes at which the trees part.
    """

    verdict: str
    proposed: Hierarchy
    id3: Hierarchy
    divergences: tuple[Parting, ...]
    differences: tuple[Difference, ...]

    def __bool__(self) -> bool:
        """Whether entropy gives all that the analysis needs."""
        return self.verdict != "different"

    def __str__(self) -> str:
        lines = [f"Verdict: {self.verdict}", *map(str, self.divergences)]
        return "\n".join([*lines, *(f"  {difference}" for difference in self.differences)])

    def to_record(self) -> dict[str, Any]:
        """Return the result as JSON values."""
        return {
            "verdict": self.verdict,
            "divergences": [divergence._asdict() for divergence in self.divergences],
            "differences": [difference._asdict() for difference in self.differences],
            "proposed": self.proposed.to_record(),
            "id3": self.id3.to_record(),
        }

    def _repr_html_(self) -> str:
        return (
            f"<pre>{escape(str(self))}</pre>"
            f"<h4>Successive division</h4>{self.proposed._repr_html_()}"
            f"<h4>ID3</h4>{self.id3._repr_html_()}"
        )


def check_order(
    inventory: InventoryLike,
    order: OrderLike,
    *,
    matters: SegmentsByFeature = (),
    secondary: Mapping[str, str] | None = None,
    remedy: str | None = None,
) -> OrderCheck:
    """Say whether ID3, with `order` to break its ties, reproduces what `order` itself gives.

    Args:
        inventory, order: as for `successive_division`.
        matters: the specifications that the analysis rests on: features, as in ["cg"], or
            features of certain segments, as in {"cg": "ɓ ɗ"}.
        secondary, remedy: as for `id3`.

    Returns:
        Both trees, where they part, and a verdict. It is true unless they differ where it matters.

    Raises:
        FstlearnError: a segment or a feature is unknown or repeated.
    """
    proposed = successive_division(inventory, order)
    contrasts = proposed.root.contrasts
    crucial = contrasts.sets_by_feature(matters)
    chosen = id3(contrasts.table, contrasts.order, secondary=secondary, remedy=remedy)

    # Values come from the inventory, so the trees can differ only in which ones they keep.
    by_order, by_id3 = _specified_sets(proposed.root), _specified_sets(chosen.root)
    differing = {
        feature: members
        for feature in contrasts.order
        if (members := by_order[feature] ^ by_id3[feature])
    }
    differences = tuple(
        Difference(
            feature,
            contrasts.segments_in(members & by_order[feature]),
            contrasts.segments_in(members & by_id3[feature]),
        )
        for feature, members in differing.items()
    )
    divergences = tuple(_divergences(proposed.root, chosen.root))
    verdict = _verdict(differing, crucial) if divergences else "same tree"
    return OrderCheck(verdict, proposed, chosen, divergences, differences)


def _verdict(differing: dict[str, int], crucial: dict[str, int]) -> str:
    if not differing:
        return "same specifications"
    if crucial and not any(members & differing.get(f, 0) for f, members in crucial.items()):
        return "same where it matters"
    return "different"


def _specified_sets(root: Node) -> dict[str, int]:
    """Map each feature to the set of segments that are specified for it."""
    specified = dict.fromkeys(root.contrasts.order, 0)
    for node in root.walk():
        if node.feature is not None:
            specified[node.feature] |= node.members
    return specified


def _divergences(proposed: Node, chosen: Node) -> Iterator[Parting]:
    if proposed.feature is None or chosen.feature is None:
        return
    if proposed.feature != chosen.feature:
        yield Parting(
            proposed.segments, proposed.feature, proposed.gain, chosen.feature, chosen.gain
        )
        return
    for value, child in proposed.children.items():
        yield from _divergences(child, chosen.children[value])
