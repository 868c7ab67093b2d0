"""Learners from pairs of underlying and surface forms to a grammar."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.base.files import PathLike
from fstlearn.base.tables import naming_lines
from fstlearn.grammar import Grammar, MachineLike
from fstlearn.learners.pairs import read_counted_pairs, read_pairs
from fstlearn.learners.sample import PairLike, Sample
from fstlearn.rules.syntax.parser import TableLike

if TYPE_CHECKING:
    from fstlearn.learners.cascade.result import OrderedGrammar
    from fstlearn.learners.merging.structured import LocalGrammar
    from fstlearn.learners.merging.structures import Tier

__all__ = ["LEARNERS", "Sample", "find_learner", "learn", "read_counted_pairs", "read_pairs"]

LEARNERS = ("auto", "tree", "weighted", "cascade", "ostia", "isl", "osl", "sosfia")


class WindowOptions(TypedDict, total=False):
    """The options of "isl", "osl" and "sosfia"."""

    k: int | None
    tier: "Tier | None"
    right_to_left: bool


class CascadeOptions(TypedDict, total=False):
    """The options of "cascade"."""

    max_rules: int | None
    replace_only: bool
    trusted: Grammar | PathLike | None
    time_budget: float | None
    progress: bool


class LearnerOptions(CascadeOptions, total=False):
    """The options of all the learners, for a name that is not known until the program runs."""

    k: int | None
    tier: "Tier | None"
    domain: MachineLike | None
    structure: MachineLike | None
    right_to_left: bool | None


@overload
def learn(
    pairs: Iterable[PairLike],
    learner: Literal["isl", "osl", "sosfia"],
    features: TableLike | None = None,
    **options: Unpack[WindowOptions],
) -> "LocalGrammar": ...
@overload
def learn(
    pairs: Iterable[PairLike],
    learner: Literal["cascade"],
    features: TableLike | None = None,
    **options: Unpack[CascadeOptions],
) -> "OrderedGrammar": ...
@overload
def learn(
    pairs: Iterable[PairLike],
    learner: str = "auto",
    features: TableLike | None = None,
    **options: Unpack[LearnerOptions],
) -> Grammar: ...
def learn(
    pairs: Iterable[PairLike],
    learner: str = "auto",
    features: TableLike | None = None,
    **options: Any,
) -> Grammar:
    """Learn the function of which (input, output) pairs are examples.

    Args:
        pairs: Words as strings or as tuples of segments. A third item is a count, which weighs
            an input's outputs against one another.
        learner: "tree" generalizes over natural classes and tolerates exceptions. "cascade" does
            too, with ordered rules. "weighted" is for variation, and for mappings such as spelling
            to sound. "auto" is "tree" where that will do, and else "weighted". "ostia", "isl",
            "osl" and "sosfia" identify their class of functions exactly, given a characteristic
            sample.
        features: A feature table. Without one, segments have IPA's features.
        options: `right_to_left`, the direction, which "tree" finds by itself. For all but the
            exact ones, `time_budget` in seconds, and `progress` for a bar on a terminal. For
            "cascade", `max_rules`, `replace_only`, and `trusted` rules. For "isl", "osl" and
            "sosfia", `k` (by default the least that fits) and `tier`. For "ostia", the `domain`;
            for "sosfia", the `structure` whose outputs to learn.

    Returns:
        A Grammar. One learned with a window has its size as `k`. A cascade has `support`,
        `orderings` and `derivations`.

    Raises:
        SampleError: No function of an exact learner's class fits the pairs.
        FstlearnError: The pairs cannot be read, or the learner has no such option.
    """
    function = find_learner(learner, options)
    with naming_lines(pairs):
        grammar: Grammar = function(Sample.from_pairs(pairs, features), **options)
    return grammar


def find_learner(name: str, options: Iterable[str]) -> Callable[..., Grammar]:
    """Import the learner of that name, if it takes these options."""
    function: Callable[..., Grammar]
    match name:
        case "auto":
            from fstlearn.learners.auto import learn_auto as function
        case "weighted":
            from fstlearn.learners.weighted import learn_weighted as function
        case "tree":
            from fstlearn.learners.tree import learn_tree as function
        case "cascade":
            from fstlearn.learners.cascade.learner import learn_cascade as function
        case "ostia":
            from fstlearn.learners.merging.ostia import learn_ostia as function
        case "isl":
            from fstlearn.learners.merging.isl import learn_isl as function
        case "osl":
            from fstlearn.learners.merging.osl import learn_osl as function
        case "sosfia":
            from fstlearn.learners.merging.sosfia import learn_sosfia as function
        case _:
            raise unknown_learner(name, LEARNERS)
    check_options(name, function, options)
    return function


def unknown_learner(name: str, names: Sequence[str]) -> FstlearnError:
    """Return the error for a name that is not one of `names`."""
    hint = suggest(name, names) or f" Use one of {', '.join(names)}."
    return FstlearnError(f"Unknown learner {name!r:.40}.{hint}")


def check_options(name: str, function: Callable[..., object], options: Iterable[str]) -> None:
    """Refuse an option that a learner does not take."""
    _, *accepted = inspect.signature(function).parameters
    for option in options:
        if option not in accepted:
            raise FstlearnError(
                f"The {name} learner has no option {option!r}. It takes {', '.join(accepted)}."
            )
