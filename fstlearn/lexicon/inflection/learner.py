"""From a user's words to an Inflector."""

import math
from collections.abc import Iterable

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.grammar.evaluation import unzip_pairs
from fstlearn.induction.budget import Budget
from fstlearn.lexicon.inflection.inflector import Inflector
from fstlearn.lexicon.inflection.morphology import checked_text, learn_morphology
from fstlearn.lexicon.inflection.parsing import Triple
from fstlearn.lexicon.inflection.tags import features_of
from fstlearn.lexicon.paradigms import Entry

DEFAULT_SECONDS = 300.0


def learn_inflection(
    words: Iterable[Entry], *, time_budget: float | None = None, progress: bool = True
) -> Inflector:
    """Learn to inflect from ((lemma, tags), form) pairs.

    Args:
        words: The attested forms. Of several for one cell, the first is the one to give back.
        time_budget: The most seconds to spend on the weights.
        progress: Whether to show a bar, if standard error is a terminal.

    Raises:
        FstlearnError: A word is not such a pair, or the time budget is not a positive number.
        BudgetError: There are too many words or sets of tags, or a word is too long.
    """
    budget = Budget(time_budget, DEFAULT_SECONDS)
    triples = list(dict.fromkeys(map(_triple, *unzip_pairs(words))))
    sizes = [
        (len(triples), limits.INFLECTION_WORDS, "words"),
        (len({word.tags for word in triples}), limits.INFLECTION_TAGS, "sets of tags"),
    ]
    for count, limit, things in sizes:
        if count > limit:
            raise BudgetError(
                f"There are {count:,} {things}, and the limit is {limit:,}. Use fewer."
            )
    if not triples:
        raise FstlearnError("There are no words. Give some lemmas with their tags and forms.")
    with budget.interruptible(), budget.shown(progress):
        return Inflector(learn_morphology(triples, budget), budget.notes)


def _triple(cell: object, form: object) -> Triple:
    if not isinstance(cell, tuple | list) or len(cell) != 2:
        raise FstlearnError(
            f"{cell!r:.60} is not a lemma and its tags, such as ('go', 'V;PST'). In a file, name"
            " the columns, as in lemma=1,form=2,tags=3."
        )
    if isinstance(form, tuple | list) and all(isinstance(segment, str) for segment in form):
        form = "".join(form)
    try:
        text = checked_text(form, "form")
        tags = checked_text(cell[1], "set of tags", math.inf)
        if not features_of(tags):
            raise FstlearnError(f"{tags!r} has no features. Give tags such as V;PST.")
        return Triple(checked_text(cell[0], "lemma"), tags, text)
    except FstlearnError as error:
        raise error.about(cell) from None
