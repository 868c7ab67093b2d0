"""One node of a feature tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from fstlearn.hierarchy.contrasts import Contrasts

Specification = dict[str, str]
"""The value of each feature on the way down a tree."""

Divisions = dict[int, str]
"""A whole tree: the feature that divides each set of segments in it."""


@dataclass(frozen=True, slots=True, repr=False)
class Node:
    """A set of segments and, unless it is a leaf, the feature that divides it.

    A node is a view of its tree's cuts, so a tree takes no time to build nodes that nobody reads.
    """

    contrasts: Contrasts
    members: int
    _cuts: Divisions = field(hash=False)
    _secondaries: dict[int, str] = field(default_factory=dict, compare=False)

    @property
    def feature(self) -> str | None:
        """The feature that divides this node; None at a leaf."""
        return self._cuts.get(self.members)

    @property
    def secondary(self) -> str | None:
        """The secondary feature for whose sake a remedy put this node's feature here, if any."""
        return self._secondaries.get(self.members)

    @property
    def segments(self) -> tuple[str, ...]:
        """The segments under this node, in the inventory's order."""
        return self.contrasts.segments_in(self.members)

    @property
    def children(self) -> dict[str, "Node"]:
        """The subtree for each value of the feature."""
        if self.feature is None:
            return {}
        return {
            value: Node(self.contrasts, part, self._cuts, self._secondaries)
            for value, part in self.contrasts.divide(self.members, self.feature).items()
        }

    @property
    def gain(self) -> float:
        """The information gain of the feature in bits; 0 at a leaf."""
        return 0.0 if self.feature is None else self.contrasts.gain(self.members, self.feature)

    @property
    def gains(self) -> dict[str, float]:
        """The gain of every feature that could divide this node, the greatest first."""
        residues = self._residues()
        best_first = sorted(residues, key=residues.__getitem__)
        return {feature: self.contrasts.gain(self.members, feature) for feature in best_first}

    @property
    def ties(self) -> tuple[str, ...]:
        """The other features whose gain here is exactly that of the chosen one."""
        if self.feature is None:
            return ()
        residues = self._residues()
        chosen = residues.pop(self.feature)
        return tuple(feature for feature, residue in residues.items() if residue == chosen)

    @property
    def depth(self) -> int:
        """The number of features on the longest way down to a leaf."""
        return max(len(path) for path, _ in self._leaf_sets())

    @property
    def specifications(self) -> dict[str, Specification]:
        """The values on the way down from here to each segment, in the inventory's order."""
        paths = {
            segment: path.copy()
            for path, members in self._leaf_sets()
            for segment in self.contrasts.segments_in(members)
        }
        return {segment: paths[segment] for segment in self.contrasts.segments if segment in paths}

    @property
    def unseparated(self) -> tuple[tuple[str, ...], ...]:
        """The groups of segments that share a leaf."""
        shared = (members for _, members in self._leaf_sets() if members.bit_count() > 1)
        return tuple(map(self.contrasts.segments_in, shared))

    def leaves(self) -> Iterator[tuple[Specification, "Node"]]:
        """Yield each leaf with the values that lead to it."""
        return ((path, replace(self, members=members)) for path, members in self._leaf_sets())

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, level by level."""
        nodes = [self]
        for node in nodes:
            yield node
            nodes.extend(node.children.values())

    def __repr__(self) -> str:
        division = f" by {self.feature}" if self.feature else ""
        return f"<Node {braced(self.segments)}{division}>"

    def _residues(self) -> dict[str, int]:
        dividing, residues = self.contrasts.weigh(self.members, self.contrasts.candidates)
        return {
            feature: residue for (feature, _, _), residue in zip(dividing, residues, strict=True)
        }

    def _leaf_sets(self) -> Iterator[tuple[Specification, int]]:
        pending: list[tuple[Specification, int]] = [({}, self.members)]
        while pending:
            path, members = pending.pop()
            if members not in self._cuts:
                yield path, members
                continue
            feature = self._cuts[members]
            for value, part in reversed(self.contrasts.divide(members, feature).items()):
                pending.append(({**path, feature: value}, part))


def braced(segments: tuple[str, ...]) -> str:
    """Write a set of segments: {i u æ}."""
    return "{" + " ".join(segments) + "}"
