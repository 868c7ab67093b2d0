"""Keep secondary features, such as anterior, below their primary ones, such as coronal.

A secondary feature is 0 outside its primary class, so it cuts three ways and entropy prefers it
to the primary feature itself. Chandlee (2022, section 5) proposes two remedies. Both ask
`Primaries.owed` at every node: one while the tree grows, and `repair` afterwards.
"""

from collections.abc import Mapping

from fstlearn.base.errors import FstlearnError
from fstlearn.hierarchy.contrasts import Contrasts
from fstlearn.hierarchy.node import Divisions, Node


class Primaries:
    """The primary feature of each secondary one. A primary feature may itself be secondary."""

    def __init__(self, contrasts: Contrasts, secondary: Mapping[str, str]) -> None:
        named = contrasts.table.feature_named
        primary_of = {named(feature): named(primary) for feature, primary in secondary.items()}
        self._contrasts = contrasts
        self._chains = {feature: _chain_above(feature, primary_of) for feature in primary_of}

    def owed(self, members: int, feature: str) -> str | None:
        """Return the primary feature that must divide `members` before `feature` may, if any."""
        for primary in self._chains.get(feature, ()):
            if self._contrasts.divides(members, primary):
                return primary
        return None


def _chain_above(feature: str, primary_of: Mapping[str, str]) -> list[str]:
    """List the features that `feature` depends on, the highest first."""
    chain = [feature]
    while chain[0] in primary_of:
        chain.insert(0, primary_of[chain[0]])
        if chain[0] in chain[1:]:
            raise FstlearnError(
                f"The feature {chain[0]!r} is secondary to itself ({' > '.join(chain)}). "
                "Remove one of these dependencies."
            )
    return chain[:-1]


def repair(root: Node, primaries: Primaries) -> Node:
    """Insert each missing primary feature, and drop the cuts that it leaves with nothing to do."""
    contrasts = root.contrasts
    cuts: Divisions = {}
    secondaries = {}
    # Each set of the new tree follows the choices of an old node that holds all its members.
    pending = [(root.members, root)]
    for members, old in pending:
        if old.feature is None:
            continue
        if contrasts.divides(members, old.feature) and (
            primary := primaries.owed(members, old.feature)
        ):
            parts = contrasts.divide(members, primary)
            cuts[members], secondaries[members] = primary, old.feature
            pending.extend((part, old) for part in parts.values())
        else:
            parts = contrasts.divide(members, old.feature)
            if len(parts) > 1:
                cuts[members] = old.feature
            pending.extend((part, old.children[value]) for value, part in parts.items())
    return Node(contrasts, root.members, cuts, secondaries)
