"""What the data says about a grammar: which of its orderings matter, and what else would fit."""

from collections.abc import Iterator, Sequence
from random import Random

from fstlearn.induction.findings import Ordering
from fstlearn.induction.ordered.orderings import interactions, surfaces
from fstlearn.induction.ordered.revisions import revisions
from fstlearn.induction.ordered.scoring import Hypothesis, LabelString, pack
from fstlearn.lexicon.report import Rival
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.problem import VARIANT, ParadigmProblem

_MAX_RIVALS = 5
# Other underlying forms are of more interest than other contexts, so they may be further behind.
_LEXICON_MARGIN_BITS, _RULES_MARGIN_BITS = 12.0, 3.0
_MAX_EXAMINED = 200
_PROBES = 1500


def orderings(scorer: CorpusScorer, hypothesis: Hypothesis) -> Iterator[Ordering]:
    """Yield the orderings of rules that matter, each with the morphemes of a word that shows it."""
    corpus = scorer.corpus
    words = corpus.underlying_words(hypothesis.lexicon)
    for *pair, word in interactions(scorer.tables, hypothesis.rules, words, corpus.surfaces):
        names = (corpus.names[m].partition(VARIANT)[0] for m in corpus.structures[word])
        yield Ordering._make([*pair, tuple(names)])


def rivals(
    problem: ParadigmProblem, scorer: CorpusScorer, best: Hypothesis, seen: Sequence[Hypothesis]
) -> list[Rival]:
    """Return analyses that derive what the best one does, but part from it on other words."""
    tables, words = scorer.tables, scorer.corpus.underlying_words(best.lexicon)
    derived, probes = surfaces(tables, best.rules, pack(words)), pack(_spliced(words))
    known = {(best.lexicon, *surfaces(tables, best.rules, probes))}
    found: list[Rival] = []
    for other in near_grammars(scorer, best, seen):
        is_new_lexicon = all(other.lexicon != lexicon for lexicon, *_ in known)
        if len(found) < _MAX_RIVALS and (is_new_lexicon or other.lexicon == best.lexicon):
            behaviour = (other.lexicon, *surfaces(tables, other.rules, probes))
            if behaviour not in known and scorer.derived(other.rules, other.lexicon) == derived:
                known.add(behaviour)
                found.append(_as_rival(problem, scorer, best, other))
    return sorted(found)


def near_grammars(
    scorer: CorpusScorer, best: Hypothesis, seen: Sequence[Hypothesis]
) -> list[Hypothesis]:
    """Return the grammars of nearly the same length: with other lexicons first, then by length."""
    rules, weight = best.rules, scorer.rule_weight
    revised = [
        (*rules[:at], other, *rules[at + 1 :])
        for at, rule in enumerate(rules)
        for other in revisions(rule, scorer.tables.code)
    ]
    limit = best.bits + weight * _RULES_MARGIN_BITS
    others = dict.fromkeys([*seen, *scorer.rank(revised, scorer.pool(best.lexicon, 0), limit)])
    wider = best.bits + weight * _LEXICON_MARGIN_BITS
    near = [h for h in others if h.bits < (limit if h.lexicon == best.lexicon else wider)]
    return sorted(near, key=lambda h: (h.lexicon == best.lexicon, h.bits))[:_MAX_EXAMINED]


def _spliced(words: Sequence[LabelString]) -> list[LabelString]:
    """Return new words, each the start of one word and the end of another."""
    random = Random(0)
    pairs = (random.choices(words, k=2) for _ in range(_PROBES))
    return [a[: random.randint(0, len(a))] + b[random.randint(0, len(b)) :] for a, b in pairs]


def _as_rival(
    problem: ParadigmProblem, scorer: CorpusScorer, best: Hypothesis, other: Hypothesis
) -> Rival:
    forms = sorted(
        (name, problem.paradigms.alphabet.join(problem.spelt(form), spaced=True))
        for name, form, ours in zip(scorer.corpus.names, other.lexicon, best.lexicon, strict=True)
        if form != ours
    )
    rules = tuple(map(str, problem.blocks(other.rules)))
    return Rival(round(other.bits - best.bits, 1), tuple(forms), rules)
