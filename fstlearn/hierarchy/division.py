"""Build a contrastive hierarchy by successive division, or by entropy.

Successive division (Dresher 2009) cuts an inventory by the first feature of an order in which
its segments differ, and cuts each part again until no feature separates what is left. ID3, as
Chandlee (2022) uses it in "Decision trees, entropy, and the contrastive feature hierarchy", cuts
by the most informative feature instead, and consults the order only among features that tie.

Ties are exact. Each node costs one pass over the features that still divided its parent.
"""

from collections.abc import Mapping

from fstlearn.base.errors import FstlearnError
from fstlearn.hierarchy.contrasts import Contrasts
from fstlearn.hierarchy.inventory import InventoryLike, OrderLike
from fstlearn.hierarchy.node import Divisions, Node
from fstlearn.hierarchy.secondary import Primaries, repair
from fstlearn.hierarchy.tree import Hierarchy

REMEDIES = ("primary-first", "repair")


def successive_division(inventory: InventoryLike, order: OrderLike = ()) -> Hierarchy:
    """Divide `inventory` by each feature of `order` in turn, and then by the remaining ones.

    Args:
        inventory: a feature table, or IPA segments in a list or a string such as "i e a o u".
        order: features in a list, or in a string such as "low > round > ATR".

    Returns:
        The tree, with each segment's contrastive specification.

    Raises:
        FstlearnError: a segment or a feature is unknown or repeated.
        BudgetError: the inventory has too many segments, or differs in too many features.
    """
    contrasts = Contrasts(inventory, order)
    cuts: Divisions = {}
    pending = [contrasts.everything]
    for members in pending:
        if feature := contrasts.first_dividing(members, contrasts.candidates):
            cuts[members] = feature
            pending.extend(contrasts.divide(members, feature).values())
    return Hierarchy(Node(contrasts, contrasts.everything, cuts))


def id3(
    inventory: InventoryLike,
    order: OrderLike = (),
    *,
    secondary: Mapping[str, str] | None = None,
    remedy: str | None = None,
) -> Hierarchy:
    """Divide `inventory` by the most informative feature; `order` chooses only among ties.

    Args:
        inventory, order: as for `successive_division`.
        secondary: the primary feature of each secondary one, as in {"anterior": "coronal"}. No
            secondary feature then divides segments that differ in its primary feature.
        remedy: how that is ensured. "primary-first", the default, takes the primary feature
            instead and lets entropy decide afresh below it. "repair" inserts it into the finished
            tree and keeps the choices below.

    Returns:
        The tree, with the gain and the ties at each node.

    Raises:
        FstlearnError: a name is unknown or repeated, or a feature is secondary to itself.
        BudgetError: the inventory has too many segments, or differs in too many features.
    """
    if remedy not in (None, *REMEDIES):
        raise FstlearnError(f"There is no remedy {remedy!r}. Use {' or '.join(REMEDIES)}.")
    if remedy and not secondary:
        raise FstlearnError("A remedy needs secondary features. Name each, with its primary one.")
    contrasts = Contrasts(inventory, order)
    if not secondary:
        return Hierarchy(_grow_by_entropy(contrasts))
    primaries = Primaries(contrasts, secondary)
    if remedy == "repair":
        return Hierarchy(repair(_grow_by_entropy(contrasts), primaries))
    return Hierarchy(_grow_by_entropy(contrasts, primaries))


def _grow_by_entropy(contrasts: Contrasts, primaries: Primaries | None = None) -> Node:
    cuts: Divisions = {}
    secondaries = {}
    pending = [(contrasts.everything, contrasts.candidates)]
    for members, candidates in pending:
        if members.bit_count() == 2:
            # Many nodes are pairs, and every feature that divides a pair ties.
            feature = contrasts.first_dividing(members, candidates)
        else:
            candidates, residues = contrasts.weigh(members, candidates)
            feature = candidates[residues.index(min(residues))][0] if residues else None
        if feature is None:
            continue
        if primaries is not None and (primary := primaries.owed(members, feature)):
            secondaries[members], feature = feature, primary
        cuts[members] = feature
        for part in contrasts.divide(members, feature).values():
            if part.bit_count() > 1:
                pending.append((part, candidates))
    return Node(contrasts, contrasts.everything, cuts, secondaries)
