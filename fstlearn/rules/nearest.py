"""Changes that carry other features with them, as when d made [+cont] is ð."""

from collections.abc import Mapping

import numpy as np

from fstlearn.segments import FeatureTable
from fstlearn.segments.chart import ADDED_FEATURES
from fstlearn.segments.marks import add_mark, peel
from fstlearn.segments.words import spelt_like

# How many other features may change: before a mark is tried, and after.
_NEAR, _FAR = 1, 3.5
_SLIGHT = 0.25


def nearest_change(table: FeatureTable, segment: str, values: Mapping[str, str]) -> str | None:
    """Return the segment with these values that is most like `segment`, if any is close.

    An affricate that stays one keeps its tie bar, or stays a ligature.
    """
    nearest = _nearest(table, segment, values)
    return nearest and spelt_like(nearest, segment)


def _nearest(table: FeatureTable, segment: str, values: Mapping[str, str]) -> str | None:
    exact = table.change(segment, values)
    if exact is not None and (exact == segment or not peel(exact)):
        return exact
    for base, mark in peel(segment)[:1]:
        wider = table.with_symbol(base)
        changed = nearest_change(wider, base, values)
        if changed and _has(wider, marked := add_mark(changed, mark), values):
            return marked
    closest, distance = _closest(table, segment, values)
    has_good_mark = exact is not None and not _is_vowel_with_offglide(table, segment, exact)
    return closest if distance <= (_NEAR if has_good_mark else _FAR) else exact


def _is_vowel_with_offglide(table: FeatureTable, segment: str, marked: str) -> bool:
    """Fronted u is y and not uʲ, however the features fall."""
    syllabic = table.vowel_feature
    return marked[-1] in "ʲʷ" and syllabic is not None and table.value(segment, syllabic) == "+"


def _is_voicing_a_glottal(table: FeatureTable, segment: str, values: Mapping[str, str]) -> bool:
    """ʔ is an obstruent with no voiced partner, and must not be given one such as ɢ or ɦ."""
    major = [table.find_feature(name) for name in ("sonorant", "consonantal")]
    is_glottal = all(feature and table.value(segment, feature) == "-" for feature in major)
    return is_glottal and table.find_feature("voice") in [*map(table.feature_named, values)]


def _has(table: FeatureTable, symbol: str, values: Mapping[str, str]) -> bool:
    wider = table.with_symbol(symbol)
    return all(wider.value(symbol, feature) == value for feature, value in values.items())


def _closest(table: FeatureTable, segment: str, values: Mapping[str, str]) -> tuple[str, float]:
    """Find the nearest unmarked segment with the values, which is as syllabic and as nasal."""
    names = ["syllabic", "vowel", "nasal"] + ["consonantal", "cg"] * _is_voicing_a_glottal(
        table, segment, values
    )
    kept = filter(None, map(table.find_feature, names))
    required = {feature: table.value(segment, feature) for feature in kept}
    required |= {table.feature_named(feature): value for feature, value in values.items()}
    places = np.flatnonzero(table.is_unmarked)
    for feature, value in required.items():
        places = places[table.matrix[places, table.features.index(feature)] == value]
    if not (len(places) and table.has_features(segment)):
        return segment, np.inf
    rows, wanted = table.matrix[places], table[segment] | required
    # A feature that one of the two lacks, or that only tells letters apart, counts for little.
    weights = [_SLIGHT if v == "0" or f in ADDED_FEATURES else 1 for f, v in wanted.items()]
    costs = np.where(rows == "0", _SLIGHT, weights) * (rows != np.array([*wanted.values()]))
    distances = costs.sum(axis=1)
    return table.segments[places[distances.argmin()]], distances.min()
