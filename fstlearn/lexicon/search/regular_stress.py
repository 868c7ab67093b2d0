"""Stress that the shape of a word foretells. No phonologist would store it in the lexicon."""

import numpy as np

from fstlearn.induction.budget import Budget
from fstlearn.induction.marked_pairs import MarkedPairs
from fstlearn.induction.positions import NUCLEI
from fstlearn.induction.strata import stress_alone
from fstlearn.induction.stress import stress_rules
from fstlearn.rules import RuleSystem

_SECONDS = 1.0


def regular_stress(words: MarkedPairs) -> RuleSystem | None:
    """Return rules that stress every word as it is heard, if marking each would take more bits."""
    if not (words.marked and words.marked.suprasegmentals.stress):
        return None
    pairs = stress_alone(words)
    assert pairs.positions
    syllables = pairs.positions.keeping(pairs.inventory.as_mask(NUCLEI)[pairs.positions.labels])
    # The quality of a vowel that is heard is more often the effect of stress than its cause.
    found = stress_rules(pairs, Budget(None, _SECONDS), by_weight=True)
    is_short = found.bits < np.log2(syllables.lengths.clip(1)).sum()
    return (
        pairs.system(found.blocks) if found.blocks and is_short and not found.unexplained else None
    )
