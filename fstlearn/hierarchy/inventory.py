"""The ways in which a user may write an inventory, and an order of features."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from fstlearn.base.errors import FstlearnError
from fstlearn.hierarchy.contours import inventory_features
from fstlearn.segments import FeatureTable, features_for, normalize
from fstlearn.segments.ipa import as_feature_table
from fstlearn.segments.words import spell_out

InventoryLike = Mapping[str, Mapping[str, str]] | Iterable[str] | str
"""A feature table, or IPA segments in a list or a string such as "i e a o u"."""

OrderLike = Iterable[str] | str | None
"""Features in a list, or in a string such as "low > round > ATR"."""

_FILE_NAME = re.compile(r"\.(tsv|csv|txt|xlsx)$", re.IGNORECASE)


def as_inventory(inventory: InventoryLike, features: FeatureTable | None = None) -> FeatureTable:
    """Return an inventory's feature table.

    Args:
        inventory: a feature table, or segments in a list or a string such as "i e a o u".
        features: where to look up bare segments. By default they are read as IPA.

    Raises:
        FstlearnError: the inventory is empty, or a segment is repeated or has no features.
    """
    if isinstance(inventory, Mapping):
        table = as_feature_table(inventory)
        table.refuse_disputed()
    else:
        table = _look_up(as_segments(inventory), features)
    if not table.segments:
        raise FstlearnError("The inventory is empty. Give at least one segment.")
    return table


def as_segments(segments: Iterable[str] | str) -> list[str]:
    """Return segments in NFC. In a string, spaces, commas, slashes and braces separate them."""
    if not isinstance(segments, Iterable) or (
        isinstance(segments, str) and _FILE_NAME.search(segments)
    ):
        raise FstlearnError(
            f"{segments!r} is not a list of segments. To read a file, call read_inventory."
        )
    if isinstance(segments, str):
        return re.findall(r"[^\s,;/{}\[\]]+", normalize(segments))
    return [normalize(str(segment)) for segment in segments]


def as_order(order: OrderLike, table: FeatureTable) -> list[str]:
    """Return the features of an order, under the names that `table` has for them."""
    if isinstance(order, str):
        order = _feature_names(order, table)
    elif not isinstance(order, Iterable | None):
        raise FstlearnError(f"{order!r} is not an order. List the features, highest first.")
    features = [table.feature_named(str(name)) for name in (() if order is None else order)]
    if repeated := _first_repeated(features):
        raise FstlearnError(f"The feature {repeated!r} is named twice. Keep one.")
    return features


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Begin the message of any error with `place`."""
    try:
        yield
    except FstlearnError as error:
        raise type(error)(f"{place}: {error}") from error


def _feature_names(text: str, table: FeatureTable) -> list[str]:
    """Split at > and commas, and at any spaces that are not part of a feature's name."""
    pieces = [piece.strip(" []") for piece in re.split(r"[>≫,]", normalize(text))]
    return [
        name
        for piece in pieces
        for name in ([piece] if table.find_feature(piece) else piece.split())
    ]


def _look_up(segments: list[str], features: FeatureTable | None) -> FeatureTable:
    if repeated := _first_repeated(segments):
        raise FstlearnError(f"The segment {repeated!r} is in the inventory twice. Keep one.")
    if features is None:
        table = inventory_features(segments)
    else:
        table = features_for(segments, features).restrict(segments)
    for segment in segments:
        if table.has_features(segment) or segment in (features or ()):
            continue
        if features is not None:
            raise FstlearnError(f"{spell_out(segment)} is not in the feature table. Add its row.")
        raise FstlearnError(
            f"{spell_out(segment)} is not an IPA segment. Put spaces between segments, or give"
            " a table of their features."
        )
    return table


def _first_repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
