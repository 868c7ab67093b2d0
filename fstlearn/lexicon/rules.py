"""Underlying forms and ordered feature rules, from surface forms alone.

The best analysis is the shortest: the bits that it takes to write the rules, the lexicon and the
words that they miss. Ellis et al. 2022 pose the same problem as program synthesis. Here underlying
forms are chosen inside the score of each rule, because a rule often pays only once they change
with it. The package `search` has the method.

The search is heuristic: it is deterministic, and the exceptions listed are exactly the words that
the compiled rules miss, but a shorter analysis may exist. Its cost is capped by a count of work.
Large data is searched on samples, and then only the choice of stems grows with it.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.base.files import PathLike
from fstlearn.grammar import Grammar
from fstlearn.induction.budget import Budget
from fstlearn.induction.drafts import Draft
from fstlearn.induction.ordered.narrowing import (
    as_pairs,
    narrowed,
    narrowed_metatheses,
    with_identities,
    without_idle_variables,
)
from fstlearn.induction.ordered.scoring import Hypothesis, pack
from fstlearn.lexicon.analysis import Analysis
from fstlearn.lexicon.given import Given
from fstlearn.lexicon.morphophonology import Words
from fstlearn.lexicon.nonconcatenative import with_devices
from fstlearn.lexicon.paradigms import Morphemes, Paradigms
from fstlearn.lexicon.search.allomorphy import with_listed_forms
from fstlearn.lexicon.search.consensus import by_consensus
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.explaining import orderings, rivals
from fstlearn.lexicon.search.fitting import (
    FittedGrammar,
    carried_over,
    chosen_again,
    refitted_forms,
)
from fstlearn.lexicon.search.listing import Allomorphy, stated
from fstlearn.lexicon.search.nearest import needs_nearest
from fstlearn.lexicon.search.patches import changed_stems, irregulars_aside, without_patches
from fstlearn.lexicon.search.problem import ParadigmProblem
from fstlearn.lexicon.search.segmentation import first_lexicons
from fstlearn.lexicon.search.strategy import LexiconSearch
from fstlearn.lexicon.search.triggers import asked_for, bits_beyond_stems, suspected_triggers
from fstlearn.lexicon.trust import FEW_STEMS, HeldOutCells, held_out
from fstlearn.segments import Word, WordLike

DEFAULT_SECONDS = 60.0
# Rules are found on a sample of so many words, and tested and revised on a larger one. There they
# cost more in proportion, so that a handful of irregular words does not pay for a rule.
_SEARCHED_WORDS, _CHECKED_WORDS = 500, 3000
_SAMPLE_SHARE = 0.4
_FIRST_LEXICONS = 4
_LEAST_WORDS_PER_AFFIX = 4
_REFITTING_SECONDS = 10.0
_LISTING_SHARE, _TRIGGERS_SHARE = 0.25, 0.5


class _SearchResult(NamedTuple):
    """The best grammar, others met on the way, and affixes that may call for another search."""

    problem: ParadigmProblem
    fit: FittedGrammar
    seen: list[Hypothesis]
    triggers: dict[str, Word]


def learn_rules(
    paradigms: Paradigms,
    *,
    lexicon: Mapping[str, WordLike] | PathLike | None = None,
    trusted: Grammar | PathLike | None = None,
    relearn: bool = False,
    time_budget: float | None = None,
    progress: bool = True,
) -> Analysis:
    """Return the shortest analysis found within `time_budget` seconds, or before Ctrl-C.

    Args:
        paradigms: The words, as morphemes and surface forms.
        lexicon: Underlying forms to keep, by morpheme, or a file of them.
        trusted: A rule file, or a grammar of rules, to keep in its order and learn around.
        relearn: Whether to predict held-out cells by five more searches, and not by refitting.
        time_budget: The most seconds for each search. The default is about a minute's work.
        progress: Whether to show a bar, if standard error is a terminal.

    Raises:
        FstlearnError: The time budget is not a positive number, or what is fixed cannot be used.
        BudgetError: There are too many words, affixes or segments.
    """
    _check_size(paradigms)
    given = Given.of(paradigms, lexicon, trusted)

    def learn(words: Paradigms, given: Given, is_tested: bool) -> Analysis:
        budget, problem = Budget(time_budget, DEFAULT_SECONDS), ParadigmProblem(words, given)
        with budget.interruptible():
            sample = problem.scorer(_sample(problem, _SEARCHED_WORDS), budget)
            if needs_nearest(sample):
                problem = ParadigmProblem(words, given, nearest=True)
            with budget.shown(progress):
                problem, fit, seen, _ = _searches(problem, given, budget)
            return _analysis(problem, fit, seen, _held_out(problem, fit) if is_tested else None)

    def relearned(kept: Words, cells: list[Morphemes]) -> list[Word | None]:
        fewer = replace(paradigms, words=tuple(kept))
        return with_devices(fewer, given, partial(learn, is_tested=False)).regular(cells)

    analysis = with_devices(paradigms, given, partial(learn, is_tested=not relearn))
    if not relearn:
        return analysis
    return analysis.with_held_out(held_out(paradigms.words, analysis.stems, relearned, True))


def _check_size(paradigms: Paradigms) -> None:
    sizes = [
        (len(paradigms), limits.PARADIGM_WORDS, "words", "Use fewer."),
        (
            sum(map(len, paradigms.slots[1:])),
            limits.PARADIGM_AFFIXES,
            "morphemes besides the stems",
            "Check that an affix has the same name in all its words, or learn from fewer.",
        ),
        (
            len(paradigms.alphabet),
            limits.PARADIGM_SEGMENTS,
            "different segments",
            "Check that the forms are transcriptions, split into segments.",
        ),
    ]
    for count, limit, things, remedy in sizes:
        if count > limit:
            raise BudgetError(f"There are {count:,} {things}, and the limit is {limit:,}. {remedy}")


def _search(problem: ParadigmProblem, budget: Budget) -> _SearchResult:
    """Find rules on a sample, try listing some forms, and put the rules as a phonologist would."""
    words = _sample(problem, _SEARCHED_WORDS)
    small = problem.scorer(words, budget)
    is_large, whole_limit = len(words) < len(problem.words), budget.limit
    budget.limit *= _SAMPLE_SHARE if is_large else 1
    stems_only, cuts = small.varied(open_slots=1), first_lexicons(small, _FIRST_LEXICONS)
    search = LexiconSearch(small, [stems_only.settle(problem.trusted, cut) for cut in cuts])
    # On a sample of a real lexicon, a walk would only go among rules for its irregular words.
    search.explore(walks=not is_large)
    fit = FittedGrammar(small, search.best, Allomorphy())
    with _more_work(budget):
        if listed := with_listed_forms(problem, words, fit, cuts[0]):
            search = LexiconSearch(listed.scorer, [listed.best])
            search.explore(walks=not is_large)
            fit = chosen_again(problem, listed._replace(best=search.best), words)
            fit = min(fit, listed, key=lambda each: each.best.bits)
    if is_large:
        budget.limit = min(whole_limit, budget.used + _SAMPLE_SHARE * whole_limit)
        words = _sample(problem, _CHECKED_WORDS)
        fit = carried_over(problem, fit, words, budget, len(words) / _SEARCHED_WORDS)
        search = LexiconSearch(fit.scorer, [fit.best])
        search.revise()
        fit = fit._replace(best=search.best)
    seen = search.seen
    with _more_work(budget):
        is_open = not (is_large or budget.was_cut_short)
        if is_open and (regular := irregulars_aside(problem, fit)):
            fit, seen = regular, []
    # With listed forms, the grammars that were seen may have named other allomorphs.
    is_settled = fit.listing.sides or budget.was_cut_short
    best = fit.best if is_settled else by_consensus(fit.scorer, fit.best, seen)
    best = without_patches(fit.scorer, best)
    words_now = pack(fit.scorer.corpus.underlying_words(best.lexicon))
    rules = narrowed_metatheses(problem.tables, best.rules, words_now)
    only = None if problem.unheard else _of_single_segments(fit.scorer, best._replace(rules=rules))
    rules = narrowed(problem.tables, rules, words_now, only)
    rules, code = with_identities(problem.tables, rules, words_now), problem.tables.code
    rules = tuple(as_pairs(without_idle_variables(rule, code), code) for rule in rules)
    fit = fit._replace(best=best._replace(rules=rules))
    triggers = suspected_triggers(problem, fit, small.corpus, cuts[0])
    return _SearchResult(problem, fit, seen, triggers)


def _searches(problem: ParadigmProblem, given: Given, budget: Budget) -> _SearchResult:
    """Search, and again with rules that only some affixes set off, if any may. Take the shorter."""
    whole_limit, plain = budget.limit, _search(problem, budget)
    triggers, work = plain.triggers, (budget.used, budget.limit)
    nearest = problem.tables.inventory.nearest
    while triggers and not budget.was_cut_short:
        other = ParadigmProblem(problem.paradigms, given, nearest, triggers)
        budget.used, budget.limit = 0.0, _TRIGGERS_SHARE * whole_limit
        found = _search(other, budget)
        used = asked_for(other, found.fit)
        is_shorter = bits_beyond_stems(other, found.fit) < bits_beyond_stems(problem, plain.fit)
        if used == triggers and is_shorter:
            return found
        # A diacritic that no rule names may still stand in a rule's way, so it cannot just go.
        triggers = {} if used == triggers else used
    budget.used, budget.limit = work
    return plain


def _of_single_segments(scorer: CorpusScorer, best: Hypothesis) -> list[Draft]:
    """Return the rules that should name their target if it is always the same segment.

    Only a change of features is expected to hold of a whole class. A deletion may, if the stems
    that show it are too few to tell. Harmony in several features that only ever changes one vowel
    is no evidence about the others.
    """
    stems = {best.rules[at]: len(own) for at, own in changed_stems(scorer, best).items()}
    consonants = scorer.inventory.attested & ~scorer.inventory.nuclei
    return [
        rule
        for rule, count in stems.items()
        if (not rule.change.features and (rule.change.symbols or count > FEW_STEMS))
        or (len(rule.change.copied) > 1 and not rule.target & consonants)
    ]


@contextmanager
def _more_work(budget: Budget) -> Iterator[None]:
    """Rules that mimic a list can use up any budget, so each way of listing has work of its own."""
    limit = budget.limit
    budget.limit = max(limit, budget.used + _LISTING_SHARE * limit)
    yield
    budget.limit = limit


def _sample(problem: ParadigmProblem, size: int) -> Words:
    """Return about `size` words: whole paradigms, among which every affix has a few words."""
    words, paradigms = problem.words, problem.paradigms
    if len(words) <= size:
        return words
    stems = {name: number for number, name in enumerate(paradigms.slots[0])}
    families: list[list[int]] = [[] for _ in stems]
    for index, (names, _) in enumerate(words):
        if (stem := next((stems[name] for name in names if name in stems), None)) is None:
            families.append([index])
        else:
            families[stem].append(index)
    Random(0).shuffle(families)
    chosen: list[int] = []
    wanted = {name: _LEAST_WORDS_PER_AFFIX for name in paradigms.morphemes if name not in stems}
    for family in families:
        affixes = [m for index in family for m in words[index][0] if m not in stems]
        if len(chosen) < size or (len(chosen) < 2 * size and any(wanted[m] > 0 for m in affixes)):
            chosen += family
            for name in affixes:
                wanted[name] -= 1
    return [words[index] for index in chosen]


def _held_out(problem: ParadigmProblem, fit: FittedGrammar) -> HeldOutCells:
    predict = partial(refitted_forms, problem, fit, Budget(None, _REFITTING_SECONDS))
    words, stems = _sample(problem, _CHECKED_WORDS), problem.paradigms.slots[0]
    return held_out(words, stems, predict, fixed=problem.fixed)


def _analysis(
    problem: ParadigmProblem,
    fit: FittedGrammar,
    seen: list[Hypothesis],
    tested: HeldOutCells | None,
) -> Analysis:
    fit = fit.with_likeliest_stems()
    scorer, best, budget = fit.scorer, fit.best, fit.scorer.budget
    notes = budget.notes
    if len(scorer.corpus) < len(problem.words):
        fit = carried_over(problem, fit, problem.words, budget).with_likeliest_stems()
    lexicon, symbols, first, listings = stated(fit.listing, problem, fit.forms)
    given = () if problem.has_regular_stress else problem.trusted[bool(problem.triggers) :]
    trusted = [f"Trusted: {block.in_one_line()}" for block in problem.blocks(given)]
    own = [
        f"{name} sets off rules of its own, which ask for its diacritic."
        for name in problem.triggers
    ]
    # That diacritics are erased after the rules that ask for them goes without saying.
    erasing = best.rules.index(problem.trusted[0]) + 1 if problem.triggers else None
    return Analysis(
        lexicon,
        problem.phonology([*first, *problem.blocks(best.rules)], symbols),
        problem.paradigms,
        fixed=[name for name in problem.fixed if name not in problem.triggers],
        orderings=[x.after(len(first)) for x in orderings(scorer, best) if erasing not in x[:2]],
        rivals=[] if fit.listing.sides else rivals(problem, scorer, best, seen),
        held_out=tested and problem.as_written(tested),
        notes=[*trusted, *own, *listings, *notes],
    )
