"""Underlying forms and ordered feature rules, from surface forms alone.

The best analysis is the shortest: the bits that it takes to write the rules, the lexicon and the
words that they miss. Ellis et al. 2022 pose the same problem as program synthesis. Here underlying
forms are chosen inside the score of each rule, because a rule often pays only once they change
with it. The package `search` has the method.

The search is heuristic: it is deterministic, and the exceptions listed are exactly the words that
the compiled rules miss, but a shorter analysis may exist. Its cost is capped by a count of work.
Large data is searched on samples, and then only the choice of stems grows with it.
"""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from random import Random

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.base.progress import progress_bar
from fstlearn.lexicon.analysis import Analysis, compile_phonology
from fstlearn.lexicon.paradigms import Paradigms
from fstlearn.lexicon.search.corpus import Corpus
from fstlearn.lexicon.search.explaining import orderings, rivals
from fstlearn.lexicon.search.inventory import Inventory
from fstlearn.lexicon.search.notation import as_system
from fstlearn.lexicon.search.scoring import Budget, Drafts, Hypothesis, Scorer
from fstlearn.lexicon.search.segmentation import completed, first_lexicons
from fstlearn.lexicon.search.strategy import Search
from fstlearn.lexicon.search.tables import RuleTables

MAX_WORDS, MAX_AFFIXES = 100_000, 500

# One core does about twice this much work in a second, so the count runs out before the clock.
_WORK_PER_SECOND = 2e8
DEFAULT_WORK = 60 * _WORK_PER_SECOND
_DEFAULT_BACKSTOP_SECONDS = 600.0
# Rules are found on a sample of so many words, and tested and revised on a larger one. There they
# cost more in proportion, so that a handful of irregular words does not pay for a rule.
_SEARCHED_WORDS, _CHECKED_WORDS = 500, 3000
_SAMPLE_SHARE = 0.4
_FIRST_LEXICONS = 4
_LEAST_WORDS_PER_AFFIX = 4
# A wrapper such as `timeout` sends its one interrupt twice.
_SAME_INTERRUPT_SECONDS = 1.0
_STOPPED_NOTE = "The search was stopped early. This is the best that it had found."
_SPENT_NOTE = "The search used its whole budget. A larger one may find a shorter analysis."


def learn_rules(
    paradigms: Paradigms, *, time_budget: float | None = None, progress: bool = True
) -> Analysis:
    """Return the shortest analysis found within `time_budget` seconds, or before Ctrl-C.

    With `progress`, a bar is shown if standard error is a terminal.
    """
    budget = _budget(time_budget)
    _check_size(paradigms)
    with _stopping_on_interrupt(budget):
        with _progress_bar(budget, progress) as report:
            search = _search(paradigms, RuleTables(Inventory(paradigms)), budget, report)
        return _best_that_compiles(paradigms, search)


def _best_that_compiles(paradigms: Paradigms, search: Search) -> Analysis:
    budget = search.scorer.budget
    notes = (
        [_STOPPED_NOTE] if budget.was_cut_short else [_SPENT_NOTE] * (budget.used >= budget.limit)
    )
    failure = None
    for hypothesis in _fallbacks(search):
        try:
            return _analysis(paradigms, search, hypothesis, notes)
        except BudgetError as error:
            failure = error
    raise BudgetError(f"No analysis could be compiled. {failure}")


def _check_size(paradigms: Paradigms) -> None:
    if len(paradigms) > MAX_WORDS:
        raise BudgetError(
            f"There are {len(paradigms):,} words, and the limit is {MAX_WORDS:,}. Use fewer."
        )
    if (affixes := sum(map(len, paradigms.slots[1:]))) > MAX_AFFIXES:
        raise BudgetError(
            f"There are {affixes:,} morphemes besides the stems, and the limit is {MAX_AFFIXES}."
            " Check that an affix has the same name in all its words, or learn from fewer."
        )


def _budget(seconds: float | None) -> Budget:
    if seconds is None:
        return Budget(DEFAULT_WORK, _DEFAULT_BACKSTOP_SECONDS)
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise FstlearnError(f"time_budget must be a positive number of seconds, not {seconds!r}.")
    return Budget(seconds * _WORK_PER_SECOND, seconds)


@contextmanager
def _stopping_on_interrupt(budget: Budget) -> Iterator[None]:
    """Take Ctrl-C to mean that the budget is spent, and a second one to mean giving up.

    Catching KeyboardInterrupt would not do: raised as a Numba loop returns, it is a SystemError.
    A caller's own handler is left in place.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    times: list[float] = []

    def interrupt(*_: object) -> None:
        times.append(time.monotonic())
        if times[-1] - times[0] >= _SAME_INTERRUPT_SECONDS:
            raise KeyboardInterrupt
        budget.cut_short()

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def _progress_bar(budget: Budget, is_wanted: bool) -> Iterator[Callable[[Hypothesis], None]]:
    total = budget.limit
    with progress_bar(total, shown=is_wanted) as bar:

        def report(best: Hypothesis) -> None:
            bar.set_postfix_str(f"{len(best.rules)} rules, {best.bits:,.0f} bits", refresh=False)
            bar.update(min(budget.used, total) - bar.n)

        yield report


def _search(
    paradigms: Paradigms, tables: RuleTables, budget: Budget, report: Callable[[Hypothesis], None]
) -> Search:
    small = Scorer(_sample(paradigms, _SEARCHED_WORDS, tables.inventory), tables, budget)
    is_large, whole_limit = len(small.corpus) < len(paradigms), budget.limit
    budget.limit *= _SAMPLE_SHARE if is_large else 1
    stems_only = small.varied(open_slots=1)
    starts = [stems_only.settle((), lexicon) for lexicon in first_lexicons(small, _FIRST_LEXICONS)]
    search = Search(small, starts, report)
    search.explore()
    if is_large:
        budget.limit = min(whole_limit, budget.used + _SAMPLE_SHARE * whole_limit)
        corpus = _sample(paradigms, _CHECKED_WORDS, tables.inventory)
        large = Scorer(corpus, tables, budget, rule_weight=len(corpus) / _SEARCHED_WORDS)
        known = small.corpus.named(search.best.lexicon)
        search = Search(large, [_carried_over(search.best.rules, known, large)], report)
        search.revise()
    return search


def _sample(paradigms: Paradigms, size: int, inventory: Inventory) -> Corpus:
    """Return about `size` words: whole paradigms, among which every affix has a few words."""
    if len(paradigms) <= size:
        return Corpus(paradigms.words, paradigms.slots, inventory)
    stems = {name: number for number, name in enumerate(paradigms.slots[0])}
    families: list[list[int]] = [[] for _ in stems]
    for index, (names, _) in enumerate(paradigms.words):
        if (stem := next((stems[name] for name in names if name in stems), None)) is None:
            families.append([index])
        else:
            families[stem].append(index)
    Random(0).shuffle(families)
    chosen: list[int] = []
    wanted = {name: _LEAST_WORDS_PER_AFFIX for name in paradigms.morphemes if name not in stems}
    for family in families:
        affixes = [m for index in family for m in paradigms.words[index][0] if m not in stems]
        if len(chosen) < size or (len(chosen) < 2 * size and any(wanted[m] > 0 for m in affixes)):
            chosen += family
            for name in affixes:
                wanted[name] -= 1
    return Corpus([paradigms.words[index] for index in chosen], paradigms.slots, inventory)


def _carried_over(rules: Drafts, known: Mapping[str, bytes], scorer: Scorer) -> Hypothesis:
    """Fit a lexicon to more words, keeping the rules and the affixes that are known."""
    lexicon = completed(scorer, known)
    has_new_affixes = any(scorer.corpus.names[m] not in known for m in scorer.corpus.affixes)
    return scorer.varied(open_slots=None if has_new_affixes else 1).settle(rules, lexicon)


def _fallbacks(search: Search) -> Iterator[Hypothesis]:
    """Yield the best grammar and, in case its machine is too large, the best of each less size."""
    yield search.best
    for size in reversed(range(len(search.best.rules))):
        if smaller := [seen for seen in search.seen if len(seen.rules) == size]:
            yield min(smaller, key=lambda hypothesis: hypothesis.bits)


def _analysis(paradigms: Paradigms, search: Search, best: Hypothesis, notes: list[str]) -> Analysis:
    scorer, inventory = search.scorer, search.scorer.inventory
    system = as_system(best.rules, inventory)
    phonology = compile_phonology(system, paradigms)
    forms = scorer.corpus.named(best.lexicon)
    if len(scorer.corpus) < len(paradigms):
        whole = Scorer(_sample(paradigms, len(paradigms), inventory), scorer.tables, scorer.budget)
        forms = whole.corpus.named(_carried_over(best.rules, forms, whole).lexicon)
    if best is not search.best:
        notes = [*notes, "A shorter analysis was found, but its machine would be too large."]
    return Analysis(
        {name: inventory.decode(form) for name, form in forms.items()},
        phonology,
        paradigms,
        rules=system,
        orderings=orderings(scorer, best),
        rivals=rivals(scorer, best, search.seen, paradigms.alphabet),
        notes=notes,
    )
