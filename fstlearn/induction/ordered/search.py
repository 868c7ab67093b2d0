"""The search for ordered rules: growing grammars a rule at a time, and taking them apart.

The runners-up of every step wait in a beam for each number of rules, and a sweep extends the best
of every beam. An early rule may be wrong in the light of later ones, so the best grammar is also
regrown: without one rule, without those alike, or without many. The search ends when a run of such
attempts finds nothing shorter, or the budget is spent.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from random import Random

from fstlearn.induction.drafts import Change, Draft
from fstlearn.induction.ordered import moves
from fstlearn.induction.ordered.revisions import added, without
from fstlearn.induction.ordered.scoring import Drafts, Hypothesis, Lexicon, Scorer

NOTICEABLE_BITS = 0.5
# So many changes are studied for each new rule, and so many of the results wait in a beam.
_BREADTH = 5
RANDOM_ATTEMPTS = 3
# While most words are wrong in several ways, a rule that mends a few of them wholly would beat
# the simple rule that is one of the things they all need. So a grammar is first sketched with
# rules dearer, and with nothing extra for getting a word wholly right.
_SKETCH_STRICTNESS = 1.5

_Behaviour = tuple[int, Lexicon, float]


class GrammarSearch:
    """The grammars met so far. `best` is the shortest under `scorer`, at any moment.

    A grammar may be grown under another scorer for a while, but only `scorer` judges the result.
    A subclass adds attempts of its own through `first_grammars` and `upheavals`.

    Args:
        scorer: The data and its prices, with the budget that ends the search.
        starts: One or more grammars to grow, as `scorer.settle` gives them. They may have no rules.

    Attributes:
        seen: Every grammar that was polished or put in a beam, from which rivals can be drawn.
        sketcher: The scorer under which a grammar is first sketched.
    """

    def __init__(self, scorer: Scorer, starts: Sequence[Hypothesis]) -> None:
        self.scorer, self._starts = scorer, starts
        by_edits_alone = scorer.prices._replace(exception=0.0)
        self.sketcher = scorer.varied(strictness=_SKETCH_STRICTNESS, prices=by_edits_alone)
        self.best = min(starts, key=_length)
        self.seen = list(starts)
        self.random = Random(0)
        self._beams: dict[int, list[Hypothesis]] = defaultdict(list)
        self._children: dict[tuple[Drafts, Lexicon, Scorer], list[Hypothesis]] = {}
        self._polished: dict[tuple[Drafts, Lexicon, Scorer, Drafts | None], Hypothesis] = {}
        self._extended: dict[_Behaviour, float] = {}
        self._rebuilt: dict[_Behaviour, float] = {}
        self._failures: Counter[Drafts] = Counter()

    @property
    def must_stop(self) -> bool:
        """Whether the budget is spent."""
        return self.scorer.budget.is_spent

    @property
    def patience(self) -> int:
        """The fruitless rounds that it takes to trust the best grammar: more, the more rules."""
        return len(self.best.rules) + 1

    def revise(self) -> None:
        """Improve the best start, without straying far from it."""
        self._rebuild(self.best)

    def explore(self) -> None:
        """Search from the starts as widely as the budget allows."""
        for hypothesis in sorted(self.first_grammars(), key=_length)[:2]:
            self._rebuild(hypothesis)
        idle = 0
        while idle <= self.patience and not self.must_stop:
            before = self.best.bits
            self._rebuild(self._sweep())
            self._rebuild(min(self.upheavals(self.best), key=_length, default=self.best))
            self._rebuild(self.best)
            idle = 0 if self.best.bits < before - NOTICEABLE_BITS else idle + 1
        self.polish(self.best, self.scorer)

    def first_grammars(self) -> Iterator[Hypothesis]:
        """Yield a grammar grown from each start."""
        return (self.regrow(start, self.sketcher) for start in self._starts)

    def upheavals(self, origin: Hypothesis) -> Iterator[Hypothesis]:
        """Yield grammars regrown without many of their rules."""
        for _ in range(RANDOM_ATTEMPTS):
            if not self.must_stop:
                start = origin._replace(rules=self.some_of(origin))
                yield self.regrow(start, self.sketcher)

    def regrow(self, hypothesis: Hypothesis, *stages: Scorer) -> Hypothesis:
        """Grow a grammar under some other scorers in turn, and last under the true one."""
        return self.grow_in_stages(hypothesis, *stages, self.scorer)

    def grow_in_stages(self, hypothesis: Hypothesis, *stages: Scorer) -> Hypothesis:
        """Under each scorer in turn, drop the rules that do not pay and add those that do."""
        for scorer in stages:
            hypothesis = self.grow(self.polish(hypothesis, scorer, ()), scorer)
        return hypothesis

    def some_of(self, origin: Hypothesis) -> Drafts:
        """Return a random part of the rules, in which those that earn most tend to be."""
        scorer, rules = self.scorer, origin.rules
        pool = scorer.pool(origin.lexicon, 0)
        earnings = {
            rule: scorer.rank([without(rules, at)], pool)[0].bits - origin.bits
            for at, rule in enumerate(rules)
            if not rule.trusted
        }
        merit = {
            rule: bits / scorer.tables.bits(rule) ** 2 * self.random.random()
            for rule, bits in earnings.items()
        }
        count = int(self.random.random() * len(rules))
        kept = sorted(merit, key=lambda rule: -merit[rule])[:count]
        return tuple(rule for rule in rules if rule.trusted or rule in kept)

    def _rebuild(self, current: Hypothesis) -> None:
        """Learn each part of a grammar again, for as long as that shortens it."""
        while not self.must_stop and self._is_new(current, self._rebuilt):
            current = self.grow(self.polish(current, self.scorer), self.scorer)
            patience = 2 if current.bits <= self.best.bits else 1
            learned = tuple(rule for rule in current.rules if not rule.trusted)
            for group in replaceable_groups(learned):
                is_open = set(group) <= set(current.rules) and self._failures[group] < patience
                if is_open and not self.must_stop:
                    self._failures[group] += 1
                    current = self._relearn(current, group)
            if current.bits > self.best.bits:
                return

    def _relearn(self, origin: Hypothesis, group: Drafts) -> Hypothesis:
        """Remove some rules and grow others in their place. Return the better grammar."""
        positions = [origin.rules.index(rule) for rule in group]
        rest = Hypothesis(float("inf"), without(origin.rules, *positions), origin.lexicon)
        children = self.extensions(rest, self.scorer, min(positions))
        new = [child for child in children if not set(child.rules) <= set(origin.rules)]
        tried = [origin]
        for child in _with_distinct_changes(new)[: min(len(group), 2)]:
            tried.append(self.polish(child, self.scorer, added(child.rules, rest.rules)))
            if len(group) > 1:
                tried.append(self.grow(tried[-1], self.scorer))
        # The rules like a removed one may take over part of its work, and leave a simpler part.
        if len(group) == 1 and (alike := tuple(r for r in rest.rules if are_alike(r, group[0]))):
            refitted = self.polish(self.refitted(rest, alike), self.scorer, alike)
            if added(refitted.rules, rest.rules):
                tried.append(self.grow(refitted, self.scorer))
        return min(tried, key=_length)

    def refitted(self, hypothesis: Hypothesis, rules: Drafts) -> Hypothesis:
        """Return a grammar that has lost a rule, with any change to `rules` before polishing."""
        return hypothesis

    def grow(self, hypothesis: Hypothesis, scorer: Scorer) -> Hypothesis:
        """Add the best rule while that pays."""
        while (
            not self.must_stop and (grown := self.grown(hypothesis, scorer)).bits < hypothesis.bits
        ):
            hypothesis = grown
        return hypothesis

    def grown(self, parent: Hypothesis, scorer: Scorer) -> Hypothesis:
        """Return a grammar with the best rule added, if there is any."""
        for child in self.extensions(parent, scorer, 0)[:1]:
            return self.polish(child, scorer, added(child.rules, parent.rules))
        return parent

    def _sweep(self) -> Hypothesis:
        """Extend the best waiting grammar of each size. Return the best that this reaches."""
        reached = []
        for size in range(1, len(self.best.rules) + 2):
            beam = self._beams[size]
            beam.sort(key=_length, reverse=True)
            while beam and not self.must_stop:
                if self._is_new(waiting := beam.pop(), self._extended):
                    reached.append(self.polish(waiting, self.scorer, ()))
                    self.extensions(reached[-1], self.scorer, 0)
                    break
        return min(reached, key=_length, default=self.best)

    def extensions(self, parent: Hypothesis, scorer: Scorer, position: int) -> list[Hypothesis]:
        """Return the best grammars with one more rule, and put them in their beam."""
        _, rules, lexicon = parent
        key = rules, lexicon, scorer
        if key not in self._children:
            found = moves.extensions(scorer, rules, lexicon, [position, len(rules), 0], _BREADTH)
            self._children[key] = found
            if scorer is self.scorer:
                self._is_new(parent, self._extended)
                self.seen += found[:_BREADTH]
                distinct = {self.behaviour(child): child for child in reversed(found)}
                self._beams[len(rules) + 1] += sorted(distinct.values(), key=_length)[:_BREADTH]
        return self._children[key]

    def polish(
        self, hypothesis: Hypothesis, scorer: Scorer, only: Drafts | None = None
    ) -> Hypothesis:
        """Return a grammar as `moves.polish` leaves it, and keep it if it is the best."""
        key = hypothesis.rules, hypothesis.lexicon, scorer, only
        if key not in self._polished:
            self._polished[key] = moves.polish(scorer, hypothesis, only)
        polished = self._polished[key]
        if scorer is self.scorer:
            self.seen.append(polished)
            self.best = min(self.best, polished, key=_length)
        self.scorer.budget.report(f"{len(self.best.rules)} rules, {self.best.bits:,.0f} bits")
        return polished

    def _is_new(self, hypothesis: Hypothesis, done: dict[_Behaviour, float]) -> bool:
        """Say whether no grammar like this one, and as short, has been done; and mark it done."""
        behaviour = self.behaviour(hypothesis)
        is_new = hypothesis.bits < done.get(behaviour, float("inf")) - NOTICEABLE_BITS
        if is_new:
            done[behaviour] = hypothesis.bits
        return is_new

    def behaviour(self, hypothesis: Hypothesis) -> _Behaviour:
        """Grammars of one size whose data cost the same almost surely do the same to it."""
        data_bits = hypothesis.bits - self.scorer.rule_bits(hypothesis.rules)
        return len(hypothesis.rules), hypothesis.lexicon, round(data_bits, 2)


def _length(hypothesis: Hypothesis) -> float:
    return hypothesis.bits


def _with_distinct_changes(hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
    """Keep the first of grammars that differ only in where their rules apply."""
    firsts: dict[frozenset[Change], Hypothesis] = {}
    for hypothesis in hypotheses:
        firsts.setdefault(frozenset(rule.change for rule in hypothesis.rules), hypothesis)
    return list(firsts.values())


def replaceable_groups(rules: Drafts) -> Iterator[Drafts]:
    """Yield each rule, each pair that one rule might replace, and each whole family of such."""
    yield from ((rule,) for rule in rules)
    yield from (pair for pair in combinations(rules, 2) if are_alike(*pair))
    families = (tuple(other for other in rules if are_alike(rule, other)) for rule in rules)
    yield from (family for family in dict.fromkeys(families) if len(family) > 2)


def are_alike(first: Draft, second: Draft) -> bool:
    """Say whether two rules make such changes that one might do the other's work."""
    one, other = first.change, second.change
    if not one.reads or not other.reads:
        return not one.features and not other.features
    overlap = (
        one.symbols or other.symbols or one.pairs or other.pairs
    ) and first.target & second.target
    return one == other or bool(one.features & other.features or overlap)
