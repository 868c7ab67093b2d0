"""Learners from paradigms to underlying forms and a phonology.

paradigms            the data
reading              its files: which of the `layouts`, and on which `sides` inflections go
analysis             the result: a Grammar from morphemes to surface forms
rules, search/       the "rules" learner: ordered feature rules by minimum description length
isl2                 the provable learner of one local process
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fstlearn.base.tables import naming_lines
from fstlearn.learners import check_options, unknown_learner
from fstlearn.lexicon.analysis import Analysis
from fstlearn.lexicon.paradigms import Entry, Paradigms
from fstlearn.lexicon.reading import read_paradigms

__all__ = ["LEARNERS", "Analysis", "Paradigms", "learn_lexicon", "read_paradigms"]

LEARNERS = ("rules", "isl2")


def learn_lexicon(
    paradigms: Iterable[Entry],
    learner: str = "rules",
    features: Mapping[str, Mapping[str, str]] | None = None,
    **options: Any,
) -> Analysis:
    """Learn underlying forms and a phonology from (morphemes, surface form) pairs.

    "rules" searches for a short list of ordered feature rules, and tolerates exceptions. "isl2"
    exactly identifies one process that looks at one neighbouring segment, or says why it cannot.
    """
    function: Callable[..., Analysis]
    match learner:
        case "rules":
            from fstlearn.lexicon.rules import learn_rules as function
        case "isl2":
            from fstlearn.lexicon.isl2.learner import learn_isl2 as function
        case _:
            raise unknown_learner(learner, LEARNERS)
    check_options(learner, function, options)
    with naming_lines(paradigms):
        return function(Paradigms.from_pairs(paradigms, features), **options)
