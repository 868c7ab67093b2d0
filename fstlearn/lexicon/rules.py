"""Underlying forms and ordered feature rules, from surface forms alone.

The best analysis is the shortest: the bits that it takes to write the rules, the lexicon and the
words that they miss. Ellis et al. 2022 pose the same problem as program synthesis. Here underlying
forms are chosen inside the score of each rule, because a rule often pays only once they change
with it. The package `search` has the method.

The search is heuristic: it is deterministic, and the exceptions listed are exactly the words that
the compiled rules miss, but a shorter analysis may exist. Its cost is capped by a count of work.
Large data is searched on samples, and then only the choice of stems grows with it.
"""

from collections.abc import Mapping
from random import Random

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.induction.budget import Budget
from fstlearn.induction.catalogue import Catalogue
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.marked_pairs import MarkedPairs, ways_to_read
from fstlearn.induction.notation import ERASE_BOUNDARIES, as_block
from fstlearn.induction.ordered.narrowing import narrowed_metatheses
from fstlearn.induction.ordered.scoring import Drafts, Hypothesis, LabelString, pack
from fstlearn.induction.ordered.tables import RuleTables
from fstlearn.lexicon.analysis import Analysis, compile_phonology
from fstlearn.lexicon.paradigms import Paradigms
from fstlearn.lexicon.search.corpus import Corpus, CorpusScorer
from fstlearn.lexicon.search.explaining import orderings, rivals
from fstlearn.lexicon.search.segmentation import completed, first_lexicons
from fstlearn.lexicon.search.strategy import LexiconSearch
from fstlearn.segments import BOUNDARY

DEFAULT_SECONDS = 60.0
# Rules are found on a sample of so many words, and tested and revised on a larger one. There they
# cost more in proportion, so that a handful of irregular words does not pay for a rule.
_SEARCHED_WORDS, _CHECKED_WORDS = 500, 3000
_SAMPLE_SHARE = 0.4
_FIRST_LEXICONS = 4
_LEAST_WORDS_PER_AFFIX = 4


def learn_rules(
    paradigms: Paradigms, *, time_budget: float | None = None, progress: bool = True
) -> Analysis:
    """Return the shortest analysis found within `time_budget` seconds, or before Ctrl-C.

    Args:
        paradigms: The words, as morphemes and surface forms.
        time_budget: The most seconds to search. The default is about a minute's work.
        progress: Whether to show a bar, if standard error is a terminal.

    Raises:
        FstlearnError: The time budget is not a positive number.
        BudgetError: There are too many words, affixes or segments.
    """
    budget = Budget(time_budget, DEFAULT_SECONDS)
    _check_size(paradigms)
    read = _as_read(paradigms)
    with budget.interruptible():
        with budget.shown(progress):
            search = _search(paradigms, _inventory(read), budget)
        return _analysis(paradigms, read, search)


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


def _as_read(paradigms: Paradigms) -> MarkedPairs:
    """Words have syllables, unless they have dots or marks apart, which morphemes must spell."""
    alphabet = paradigms.alphabet
    text = alphabet, alphabet.encode_all([form for _, form in paradigms.words])
    *_, read = ways_to_read(paradigms.features.restrict(alphabet).covering([BOUNDARY]), text, text)
    return read


def _inventory(read: MarkedPairs) -> SegmentInventory:
    """An underlying form has only symbols that can be written, so no others are in the table."""
    return SegmentInventory(read.table.restrict(read.written), read.texts[0], marked=read.marked)


def _search(paradigms: Paradigms, inventory: SegmentInventory, budget: Budget) -> LexiconSearch:
    tables = RuleTables(inventory)
    small = CorpusScorer(_sample(paradigms, _SEARCHED_WORDS, tables.code.catalogue), tables, budget)
    is_large, whole_limit = len(small.corpus) < len(paradigms), budget.limit
    budget.limit *= _SAMPLE_SHARE if is_large else 1
    stems_only = small.varied(open_slots=1)
    starts = [stems_only.settle((), lexicon) for lexicon in first_lexicons(small, _FIRST_LEXICONS)]
    search = LexiconSearch(small, starts)
    search.explore()
    if is_large:
        budget.limit = min(whole_limit, budget.used + _SAMPLE_SHARE * whole_limit)
        corpus = _sample(paradigms, _CHECKED_WORDS, tables.code.catalogue)
        large = CorpusScorer(corpus, tables, budget, rule_weight=len(corpus) / _SEARCHED_WORDS)
        known = small.corpus.named(search.best.lexicon)
        search = LexiconSearch(large, [_carried_over(search.best.rules, known, large)])
        search.revise()
    return search


def _sample(paradigms: Paradigms, size: int, catalogue: Catalogue) -> Corpus:
    """Return about `size` words: whole paradigms, among which every affix has a few words."""
    if len(paradigms) <= size:
        return Corpus(paradigms.words, paradigms.slots, catalogue)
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
    return Corpus([paradigms.words[index] for index in chosen], paradigms.slots, catalogue)


def _carried_over(
    rules: Drafts, known: Mapping[str, LabelString], scorer: CorpusScorer
) -> Hypothesis:
    """Fit a lexicon to more words, keeping the rules and the affixes that are known."""
    lexicon = completed(scorer, known)
    has_new_affixes = any(scorer.corpus.names[m] not in known for m in scorer.corpus.affixes)
    return scorer.varied(open_slots=None if has_new_affixes else 1).settle(rules, lexicon)


def _analysis(paradigms: Paradigms, read: MarkedPairs, search: LexiconSearch) -> Analysis:
    scorer, best, notes = search.scorer, search.best, search.scorer.budget.notes
    inventory, catalogue = scorer.inventory, scorer.tables.code.catalogue
    words = pack(scorer.corpus.underlying_words(best.lexicon))
    best = best._replace(rules=narrowed_metatheses(scorer.tables, best.rules, words))
    blocks = (*(as_block(rule, catalogue) for rule in best.rules), ERASE_BOUNDARIES)
    system = read.system(blocks)
    phonology = compile_phonology(system, paradigms)
    forms = scorer.corpus.named(best.lexicon)
    if len(scorer.corpus) < len(paradigms):
        whole = CorpusScorer(
            _sample(paradigms, len(paradigms), catalogue), scorer.tables, scorer.budget
        )
        forms = whole.corpus.named(_carried_over(best.rules, forms, whole).lexicon)
    return Analysis(
        {name: inventory.decode(map(ord, form)) for name, form in forms.items()},
        phonology,
        paradigms,
        orderings=orderings(scorer, best),
        rivals=rivals(scorer, best, search.seen, paradigms.alphabet),
        notes=notes,
    )
