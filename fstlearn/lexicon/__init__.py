"""Learners from paradigms to underlying forms and a phonology.

paradigms            the data
reading              its files: which of the `layouts`, and on which `sides` inflections go
analysis             the result: a Grammar from morphemes to surface forms
listed, irregular    the machines that give its exceptions as attested, and gaps that follow them
trust, predictions   the words behind its rules, its held-out cells, and doubts about its guesses
rules, search/       the "rules" learner: ordered feature rules by minimum description length
given                the forms and rules that the user fixes for it
nonconcatenative     its `devices`, such as infixes, and with `copying` its copies of whole stems
unstated             the patterns that it names and lists, since no rule could state them
isl2                 the provable learner of one local process
inflection/          the learner for lemmas and tags, whose result is an Inflector
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import naming_lines
from fstlearn.grammar import Grammar
from fstlearn.learners import check_options, unknown_learner
from fstlearn.lexicon.analysis import Analysis
from fstlearn.lexicon.paradigms import Entry, Paradigms, has_lemmas
from fstlearn.lexicon.reading import read_paradigms
from fstlearn.lexicon.sides import with_sides
from fstlearn.segments import WordLike

if TYPE_CHECKING:
    from fstlearn.lexicon.inflection.inflector import Inflector
    from fstlearn.lexicon.isl2.trace import Trace

__all__ = ["LEARNERS", "Analysis", "Paradigms", "learn_lexicon", "read_paradigms"]

LEARNERS = ("auto", "rules", "isl2", "inflection")


class LexiconOptions(TypedDict, total=False):
    """The options of the learners from paradigms."""

    lexicon: Mapping[str, WordLike] | PathLike | None
    trusted: Grammar | PathLike | None
    relearn: bool
    time_budget: float | None
    progress: bool
    trace: "Trace | None"


_Features = Mapping[str, Mapping[str, str]] | None


@overload
def learn_lexicon(
    paradigms: Iterable[Entry],
    learner: Literal["rules", "isl2"],
    features: _Features = None,
    **options: Unpack[LexiconOptions],
) -> Analysis: ...
@overload
def learn_lexicon(
    paradigms: Iterable[Entry],
    learner: Literal["inflection"],
    features: None = None,
    **options: Unpack[LexiconOptions],
) -> "Inflector": ...
@overload
def learn_lexicon(
    paradigms: Iterable[Entry],
    learner: str = "auto",
    features: _Features = None,
    **options: Unpack[LexiconOptions],
) -> Any: ...
def learn_lexicon(
    paradigms: Iterable[Entry],
    learner: str = "auto",
    features: _Features = None,
    **options: Unpack[LexiconOptions],
) -> "Analysis | Inflector":
    """Learn underlying forms and a phonology, or to inflect lemmas, from (morphemes, form) pairs.

    Args:
        paradigms: The words, as `read_paradigms` gives them.
        learner: "rules" searches for a short list of ordered feature rules, and tolerates
            exceptions. "isl2" exactly identifies one process that looks at one neighbouring
            segment, or says why it cannot. Both give an Analysis. "inflection" takes words that
            are a lemma and its tags, and gives an Inflector. "auto" is "inflection" for a file of
            lemmas, forms and tags, and otherwise "rules".
        features: A feature table. Without one, segments have IPA's features. "inflection" takes
            none.
        options: For "rules" and "inflection", `time_budget` in seconds, and `progress` for a bar on
            a terminal. For "rules", `lexicon` and `trusted` for underlying forms and rules to keep,
            and `relearn` to test held-out cells by new searches. For "isl2", `trace`: a folder to
            fill with pictures of each step, or a function to call.

    Raises:
        FstlearnError: The words cannot be read, no analysis is found, or there is no such option.
    """
    function: Callable[..., Analysis | Inflector]
    words = list(paradigms) if isinstance(paradigms, Iterator) else paradigms
    if learner == "auto":
        learner = "inflection" if has_lemmas(words) else "rules"
    match learner:
        case "inflection":
            from fstlearn.lexicon.inflection.learner import learn_inflection as function
        case "rules":
            from fstlearn.lexicon.rules import learn_rules as function
        case "isl2":
            from fstlearn.lexicon.isl2.learner import learn_isl2 as function
        case _:
            raise unknown_learner(learner, LEARNERS)
    check_options(learner, function, options)
    with naming_lines(paradigms):
        if learner == "rules" and features is None and (rules := options.get("trusted")):
            from fstlearn.induction.ordered.trusted import own_table, read_trusted

            features = own_table(read_trusted(rules, None))
        if learner != "inflection":
            return function(Paradigms.from_pairs(with_sides(words), features), **options)
        if features is not None:
            raise FstlearnError(
                "Lemmas are inflected by their spelling, with no feature table. Leave it out, or"
                " choose the learner 'rules' for underlying forms."
            )
        return function(words, **options)
