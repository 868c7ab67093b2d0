"""IPA features for the segments of an inventory, with contours for those that have phases.

Rules need one value of each feature, and so give ai and au the same row. Here, as in PHOIBLE, such
a segment has each phase's value in turn: mb is [+,-nasal].
"""

from collections.abc import Sequence
from itertools import groupby

from fstlearn.segments import FeatureTable
from fstlearn.segments.chart import ipa_chart
from fstlearn.segments.ipa import table_of_rows
from fstlearn.segments.phases import Phase, phases_of


def inventory_features(segments: Sequence[str]) -> FeatureTable:
    """Return a table for these segments. One that cannot be read as IPA has only zeros."""
    chart = ipa_chart()
    readings = {segment: phases_of(segment, chart) for segment in segments}
    # "aiu" alone is an inventory typed without spaces.
    most = 2 if len(segments) == 1 else max(map(len, readings.values()), default=0)
    rows = {s: _contours(phases) if len(phases) <= most else {} for s, phases in readings.items()}
    return table_of_rows(rows, chart)


def _contours(phases: Sequence[Phase]) -> Phase:
    contours = {
        feature: ",".join(value for value, _ in groupby(p.get(feature, "-") for p in phases))
        for phase in phases
        for feature in phase
    }
    # A diphthong is a vowel, though half of it is not syllabic.
    return contours | ({"syl": "+"} if "+" in contours.get("syl", "") else {})
