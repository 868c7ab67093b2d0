"""Which of the grammars that derive the same words a phonologist would choose, length aside.

A rule can pay just by keeping a common segment out of the lexicon, though nothing alternates. And
of two allophones, the one to store is the one that occurs elsewhere. If rare segments were dear
during the search, more rules would pay in the first way, so that counts only once it is over.
"""

from collections import Counter
from collections.abc import Sequence

from fstlearn.induction.ordered.revisions import without
from fstlearn.induction.ordered.scoring import Hypothesis, LabelString
from fstlearn.lexicon.search.corpus import CorpusScorer

# A grammar is as good as the best if it is behind by no more than so many bits.
_NEAR_BITS = 12.0
_MOST_EXAMINED = 100


def most_natural(scorer: CorpusScorer, best: Hypothesis, seen: Sequence[Hypothesis]) -> Hypothesis:
    """Return the best grammar, or another that was seen and is to be preferred."""
    ranked = sorted(dict.fromkeys(seen), key=lambda other: other.bits)
    return _with_commonest_segments(scorer, _without_idle_rules(scorer, best, ranked), ranked)


def _without_idle_rules(
    scorer: CorpusScorer, best: Hypothesis, seen: Sequence[Hypothesis]
) -> Hypothesis:
    """Drop insertions and deletions that no alternation needs.

    Where most stems have one word, nothing can alternate but the affixes, and length must decide.
    """
    corpus, rules = scorer.corpus, best.rules
    sizes = [len(corpus.words_of[stem]) for stem in corpus.slots[0]]
    if 2 * sizes.count(1) > len(sizes):
        return best
    changes, derived = Counter(rule.change for rule in rules), _derived(scorer, best)
    uses = _uses(scorer, best)
    for at, rule in enumerate(rules):
        if rule.change.reads != len(rule.change.writes) and not rule.trusted:
            fewer = changes - Counter([rule.change])
            # The other rules may differ a little, but not so as to take over its work.
            most = scorer.rule_bits(rules) - scorer.rule_bits((rule,)) / 2
            most_uses = sum(uses) - uses[at] / 2
            others = [
                other
                for other in seen
                if Counter(each.change for each in other.rules) <= fewer
                and scorer.rule_bits(other.rules) < most
            ]
            settled = scorer.settle(without(rules, at), best.lexicon)
            for other in (settled, *others[:_MOST_EXAMINED]):
                if _derived(scorer, other) == derived and sum(_uses(scorer, other)) < most_uses:
                    return _without_idle_rules(scorer, other, seen)
    return best


def _with_commonest_segments(
    scorer: CorpusScorer, best: Hypothesis, seen: Sequence[Hypothesis]
) -> Hypothesis:
    """Weigh rare segments, among near grammars with no more rules and with forms as long."""
    shortest, lengths = {best.lexicon: best}, [*map(len, best.lexicon)]
    for other in seen:
        is_near = other.bits < best.bits + _NEAR_BITS and len(other.rules) <= len(best.rules)
        if is_near and [*map(len, other.lexicon)] == lengths:
            shortest.setdefault(other.lexicon, other)
    ranked = sorted(shortest.values(), key=lambda x: x.bits + scorer.corpus.rarity(x.lexicon))
    derived = _derived(scorer, best)
    return next(other for other in ranked if _derived(scorer, other) == derived)


def _derived(scorer: CorpusScorer, hypothesis: Hypothesis) -> list[LabelString]:
    return scorer.derived(hypothesis.rules, hypothesis.lexicon)


def _uses(scorer: CorpusScorer, hypothesis: Hypothesis) -> list[int]:
    """Return how many words each rule changes."""
    return list(map(len, scorer.changed(hypothesis.rules, hypothesis.lexicon)))
