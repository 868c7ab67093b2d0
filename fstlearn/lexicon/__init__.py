"""Learners from paradigms to underlying forms and a phonology.

paradigms            the data
reading              its files: which of the `layouts`, and on which `sides` inflections go
analysis             the result: a Grammar from morphemes to surface forms
rules, search/       the "rules" learner: ordered feature rules by minimum description length
isl2                 the provable learner of one local process
"""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypedDict, Unpack

from fstlearn.base.tables import naming_lines
from fstlearn.learners import check_options, unknown_learner
from fstlearn.lexicon.analysis import Analysis
from fstlearn.lexicon.paradigms import Entry, Paradigms
from fstlearn.lexicon.reading import read_paradigms

if TYPE_CHECKING:
    from fstlearn.lexicon.isl2.trace import Trace

__all__ = ["LEARNERS", "Analysis", "Paradigms", "learn_lexicon", "read_paradigms"]

LEARNERS = ("rules", "isl2")


class LexiconOptions(TypedDict, total=False):
    """The options of the learners from paradigms."""

    time_budget: float | None
    progress: bool
    trace: "Trace | None"


def learn_lexicon(
    paradigms: Iterable[Entry],
    learner: str = "rules",
    features: Mapping[str, Mapping[str, str]] | None = None,
    **options: Unpack[LexiconOptions],
) -> Analysis:
    """Learn underlying forms and a phonology from (morphemes, surface form) pairs.

    Args:
        paradigms: The words, as `read_paradigms` gives them.
        learner: "rules" searches for a short list of ordered feature rules, and tolerates
            exceptions. "isl2" exactly identifies one process that looks at one neighbouring
            segment, or says why it cannot.
        features: A feature table. Without one, segments have IPA's features.
        options: For "rules", `time_budget` in seconds, and `progress` for a bar on a terminal. For
            "isl2", `trace`: a folder to fill with pictures of each step, or a function to call.

    Raises:
        FstlearnError: The words cannot be read, no analysis is found, or there is no such option.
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
