"""The steps of a walk among grammars: some rules or forms are lost, and the rest is regrown."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import TypeVar

from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import Draft
from fstlearn.induction.ordered.moves import refit
from fstlearn.induction.ordered.scoring import Drafts, Hypothesis, Scorer
from fstlearn.induction.ordered.search import (
    RANDOM_ATTEMPTS,
    GrammarSearch,
    are_alike,
    replaceable_groups,
)
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.inversions import inversions
from fstlearn.lexicon.search.segmentation import other_affixes, with_stems
from fstlearn.lexicon.search.unheard import archiphoneme_labels
from fstlearn.lexicon.search.walk import Steps

_MOST_LOST, _OTHER_AFFIXES = 4, 8

Item = TypeVar("Item")


class GrammarSteps:
    """Takes steps for a search, which keeps the best grammar that they reach."""

    def __init__(self, search: GrammarSearch, scorer: CorpusScorer) -> None:
        self._search, self._scorer = search, scorer
        self._held, self._stems_only = (scorer.varied(open_slots=count) for count in (0, 1))

    def __call__(self, origin: Hypothesis) -> Steps:
        """Return the steps from a grammar. A kind's share goes by what it saves for its work."""
        rules = tuple(self._shuffled(rule for rule in origin.rules if not rule.trusted))
        groups = self._shuffled(replaceable_groups(rules))
        kinds = {
            self._relearned(origin, [group for group in groups if len(group) == 1]): 3,
            self._relearned(origin, [group for group in groups if len(group) > 1]): 1,
            self._refitted_without_one(origin, rules): 2,
            self._without_a_few(origin, rules): 1,
            self._sketched_again(origin): 1,
            self._inverted(origin, range(1, self._scorer.open_slots)): 2,
            self._inverted(origin, [0]): 1,
            self._with_other_affixes(origin): 1,
        }
        if self._scorer.inventory.archiphonemes:
            kinds[self._with_archiphonemes(origin)] = 3
        return {map(partial(self._judged, origin), kind): share for kind, share in kinds.items()}

    def _relearned(self, origin: Hypothesis, groups: Sequence[Drafts]) -> Iterator[Hypothesis]:
        """Yield grammars with the best other rule in place of each group, then the next best."""
        search, scorer = self._search, self._stems_only
        for rank, group in product((0, 1), groups):
            position = min(map(origin.rules.index, group))
            distinct: dict[object, Hypothesis] = {}
            for child in search.extensions(_without(origin, group), scorer, position):
                if child.bits < origin.bits or search.behaviour(child) != search.behaviour(origin):
                    distinct.setdefault(search.behaviour(child), child)
            # Revising the new rule now would often turn it back into the old one.
            for child in list(distinct.values())[rank : rank + 1]:
                yield search.grow(child, scorer)

    def _refitted_without_one(self, origin: Hypothesis, rules: Drafts) -> Iterator[Hypothesis]:
        for rule in rules:
            rest = _without(origin, [rule])
            if alike := tuple(other for other in rest.rules if are_alike(other, rule)):
                yield self._grown(refit(self._stems_only, rest, alike))

    def _without_a_few(self, origin: Hypothesis, rules: Drafts) -> Iterator[Hypothesis]:
        for _ in rules[1:]:
            lost = self._shuffled(rules)[: self._search.random.randint(2, _MOST_LOST)]
            yield self._grown(_without(origin, lost))

    def _sketched_again(self, origin: Hypothesis) -> Iterator[Hypothesis]:
        for _ in range(RANDOM_ATTEMPTS):
            start = origin._replace(rules=self._search.some_of(origin))
            yield self._grown(start, self._search.sketcher)

    def _inverted(self, origin: Hypothesis, slots: Iterable[int]) -> Iterator[Hypothesis]:
        """The new forms are held at first, or stems would take up what the affixes have lost."""
        starts = (start for slot in slots for start in inversions(self._scorer, origin, slot))
        for start in self._shuffled(starts):
            yield self._grown(start, self._held)

    def _with_other_affixes(self, origin: Hypothesis) -> Iterator[Hypothesis]:
        others = self._shuffled(other_affixes(self._scorer, origin.lexicon))
        for lexicon in others[:_OTHER_AFFIXES]:
            yield self._grown(with_stems(self._scorer, lexicon)._replace(rules=origin.rules))

    def _with_archiphonemes(self, origin: Hypothesis) -> Iterator[Hypothesis]:
        """Only harmony is learned again. A long grammar would seldom be regrown whole."""
        scorer = self._scorer
        if (blank := scorer.corpus.with_archiphonemes(origin.lexicon)) != origin.lexicon:
            members = sum(1 << label for label in archiphoneme_labels(scorer.inventory))
            lost = [x for x in origin.rules if x.change.reads == 1 and x.change.writes]
            rest = _without(origin, [x for x in lost if x.target & members and not x.trusted])
            yield self._grown(rest._replace(lexicon=blank), self._held)

    def _grown(self, start: Hypothesis, *stages: Scorer) -> Hypothesis:
        """Grow a grammar under some scorers in turn, and last with only its stems open."""
        return self._search.grow_in_stages(start, *stages, self._stems_only)

    def _judged(self, origin: Hypothesis, reached: Hypothesis) -> Hypothesis:
        """Return a grammar with its true length. Its rules are all revised if it has a chance."""
        reached = self._search.polish(reached, self._scorer, ())
        has_a_chance = reached.bits < origin.bits + code_lengths.USUAL_RULE
        return self._search.polish(reached, self._scorer) if has_a_chance else reached

    def _shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._search.random.random())


def _without(grammar: Hypothesis, lost: Sequence[Draft]) -> Hypothesis:
    kept = tuple(rule for rule in grammar.rules if rule not in lost)
    return Hypothesis(float("inf"), kept, grammar.lexicon)
