"""What an analysis needs of a tree: segments with, or without, a value for certain features."""

from collections.abc import Collection

from fstlearn.base.errors import FstlearnError
from fstlearn.hierarchy.contrasts import Contrasts, SegmentsByFeature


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
