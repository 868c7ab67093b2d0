"""Sets of tags, as UniMorph writes them."""

import re
from functools import cache

_PARTS_OF_SPEECH = "N", "PROPN", "ADJ", "PRO", "ART", "DET", "V", "ADV", "AUX", "ADP", "NUM"


def features_of(tags: str) -> list[str]:
    """Return the features in some tags: N, GEN and SG in N;GEN;SG."""
    return [feature for feature in re.split(r"\s*;\s*", tags) if feature]


@cache
def part_of_speech(tags: str) -> str:
    """Return UniMorph's, if the tags have one. A participle, V.PTCP, is a form of a verb."""
    names = (feature.partition(".")[0] for feature in features_of(tags))
    return next((name for name in names if name in _PARTS_OF_SPEECH), "")
