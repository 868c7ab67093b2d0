"""The search for rules, with the attempts that only a lexicon calls for.

A wrong underlying form can hold wrong rules in place, and they it. So grammars are also regrown
with another form for an affix, with every stem held as it sounds in one inflection, and with stress
or harmony taken out of the lexicon. A walk then goes on from the best, in smaller steps.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import Draft
from fstlearn.induction.ordered.moves import refit
from fstlearn.induction.ordered.revisions import added, placements
from fstlearn.induction.ordered.scoring import (
    Drafts,
    Hypothesis,
    Lexicon,
    Scorer,
)
from fstlearn.induction.ordered.search import NOTICEABLE_BITS, RANDOM_ATTEMPTS, GrammarSearch
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.preferences import most_natural
from fstlearn.lexicon.search.segmentation import (
    other_affixes,
    with_longest_affixes,
    with_plainest_affixes,
    with_stems,
)
from fstlearn.lexicon.search.steps import GrammarSteps
from fstlearn.lexicon.search.walk import idle_steps

# A runner-up that keeps this share of its saving has nothing to do with the rule that beat it.
_UNDIMINISHED = 0.9
# A first attempt is near the best if it is behind by no more than so many rules.
_NEAR_RULES = 4
# Shares of the budget: for first grammars, for all before the walk, and for fruitless work.
_FIRST_SHARE, _REGROWING_SHARE, _IDLE_SHARE = 0.25, 0.4, 0.3
# Regrowing ends after so many fruitless rounds at most, and the walk after so many fruitless steps
# times about the square of the number of rules.
_IDLE_ROUNDS, _IDLE_STEPS = 3, 2


class LexiconSearch(GrammarSearch):
    """Finds short descriptions of a corpus."""

    scorer: CorpusScorer

    def __init__(self, scorer: CorpusScorer, starts: Sequence[Hypothesis]) -> None:
        super().__init__(scorer, starts)
        self._sketched: set[Lexicon] = set()
        self._searched: set[Lexicon] = set()
        self._held_sketcher, self._held = (x.varied(open_slots=0) for x in (self.sketcher, scorer))
        self._stem_stages = self.sketcher.varied(open_slots=1), scorer.varied(open_slots=1)
        self._began = self._improved = scorer.budget.used
        self._share = 1.0

    @property
    def must_stop(self) -> bool:
        """Whether this stage has had its share of the budget, or much work has been in vain."""
        budget = self.scorer.budget
        used, whole = budget.used - self._began, budget.limit - self._began
        is_idle = budget.used - self._improved > _IDLE_SHARE * whole
        return super().must_stop or is_idle or used > self._share * whole

    @property
    def patience(self) -> int:
        """A few fruitless rounds will do for any grammar, as a walk finds more for the work."""
        return min(super().patience, _IDLE_ROUNDS)

    def explore(self, walks: bool = True) -> None:
        """Search from the starts, and then walk on from the best grammar if that is wanted."""
        self._share = _REGROWING_SHARE if walks else 1.0
        super().explore()
        if walks:
            self._walk()
        self.best = most_natural(self.scorer, self.best, self.seen)

    def _walk(self) -> None:
        self._share, self._improved = 1.0, self.scorer.budget.used
        steps = GrammarSteps(self, self.scorer)
        for idle in idle_steps(self.best, steps, self.behaviour, self.random):
            if self.must_stop or idle > _IDLE_STEPS * (len(self.best.rules) + 2) ** 2:
                break

    def revise(self) -> None:
        super().revise()
        self.best = most_natural(self.scorer, self.best, self.seen)

    def polish(
        self, hypothesis: Hypothesis, scorer: Scorer, only: Drafts | None = None
    ) -> Hypothesis:
        before, polished = self.best.bits, super().polish(hypothesis, scorer, only)
        for at, rule in enumerate(polished.rules if only != () else ()):
            if halves := self._halves(rule):
                rules = (*polished.rules[:at], *halves, *polished.rules[at + 1 :])
                split = super().polish(polished._replace(rules=rules), scorer, halves)
                polished = min(polished, split, key=lambda each: each.bits)
                break
        if self.best.bits < before - NOTICEABLE_BITS:
            self._improved = self.scorer.budget.used
        return polished

    def _halves(self, rule: Draft) -> Drafts:
        """Return a deletion of vowels and consonants as two, which it hides by saving more."""
        inventory = self.scorer.inventory
        if rule.change.writes or rule.trusted or not inventory.is_mixed(rule.target):
            return ()
        return tuple(rule._replace(target=rule.target & x) for x in inventory.major_classes)

    def grown(self, parent: Hypothesis, scorer: Scorer) -> Hypothesis:
        """Add the best rule and any runners-up that still pay as much, which saves finding them."""
        lexicon_bits = self.scorer.pool(parent.lexicon, 0).fixed_bits
        if self.scorer.rule_bits(parent.rules) + lexicon_bits > self.best.bits:
            return parent
        grown = super().grown(parent, scorer)
        for child in self.extensions(parent, scorer, 0)[1:]:
            if (saving := parent.bits - child.bits) > 0 and (
                new := added(child.rules, parent.rules)
            ):
                pool, limit = scorer.pool(grown.lexicon, 0), grown.bits - _UNDIMINISHED * saving
                for longer in scorer.rank(placements(grown.rules, *new), pool, limit)[:1]:
                    grown = self.polish(longer, scorer, new)
        return grown

    def refitted(self, hypothesis: Hypothesis, rules: Drafts) -> Hypothesis:
        """The lost rule may only have undone what another did too widely."""
        return refit(self.scorer, hypothesis, rules)

    def first_grammars(self) -> Iterator[Hypothesis]:
        """Leave most of the budget for mending them, though some starts then go untried."""
        budget, blank = self.scorer.budget, self.scorer.corpus.with_archiphonemes(self.best.lexicon)
        enough = budget.used + _FIRST_SHARE * (budget.limit - budget.used)
        ways = (
            partial(self._from_a_new, blank),
            partial(self._from_a_cut, self._starts[0]),
            super().first_grammars,
            self._from_a_base,
        )
        for grown in chain.from_iterable(way() for way in ways):
            yield grown
            if budget.used > enough:
                return

    def upheavals(self, origin: Hypothesis) -> Iterator[Hypothesis]:
        yield from self._from_plain_lexicons()
        yield from self._from_blends(origin)
        yield from self._from_a_base()
        others = other_affixes(self.scorer, origin.lexicon)
        for lexicon in self.random.sample(others, min(len(others), RANDOM_ATTEMPTS)):
            if not self.must_stop:
                rules = self.some_of(origin) if self.random.random() < 0.5 else origin.rules
                start = with_stems(self.scorer, lexicon)._replace(rules=rules)
                yield self.regrow(start, *self._stem_stages)
        yield from super().upheavals(origin)

    def _from_a_cut(self, start: Hypothesis) -> Iterator[Hypothesis]:
        """Yield a grammar for the affixes as first cut. With no rules, they would shrink."""
        yield self.regrow(start, *self._stem_stages)

    def _from_a_base(self) -> Iterator[Hypothesis]:
        return self._from_a_new(*self.scorer.corpus.bases(self.best.lexicon))

    def _from_a_new(self, *lexicons: Lexicon) -> Iterator[Hypothesis]:
        """Yield a grammar sketched with the first untried one of some lexicons held as it is.

        Otherwise a wrong first rule may drag the forms after it, and be hard to dislodge.
        """
        for lexicon in lexicons:
            if lexicon not in (self.best.lexicon, *self._sketched) and not self.must_stop:
                self._sketched.add(lexicon)
                yield self.regrow(self._start(lexicon), self._held_sketcher)
                return

    def _from_blends(self, origin: Hypothesis) -> Iterator[Hypothesis]:
        """Yield grammars with a rule for stems that lie between their alternants: /g/ for k and ɣ.

        While every word is right there is no error to suggest that rule.
        """
        blended = origin._replace(lexicon=self.scorer.corpus.with_blends(origin.lexicon))
        if blended != origin and not self.must_stop:
            for child in self.extensions(blended, self._held, 0)[:2]:
                yield self.polish(child, self.scorer)

    def _from_plain_lexicons(self) -> Iterator[Hypothesis]:
        """Yield the best grammars for the lexicons that a phonologist would try first.

        They have bare forms for stems, leave stress or harmony to the rules, or have affixes at
        their longest or plainest. Several rules may be needed before any pays, so each that comes
        near the best has a short search of its own.
        """
        corpus, best = self.scorer.corpus, self.best
        ways = corpus.with_bare_stems, corpus.without_stress, corpus.with_archiphonemes
        longest = partial(with_longest_affixes, self.scorer)
        for plain in (*ways, longest, partial(with_plainest_affixes, self.scorer)):
            lexicon = plain(best.lexicon)
            if lexicon not in (best.lexicon, *self._searched) and not self.must_stop:
                self._searched.add(lexicon)
                start = self.polish(self._start(lexicon), self._held)
                grown = self.grow(start, self._held)
                if grown.bits < best.bits + _NEAR_RULES * code_lengths.USUAL_RULE:
                    search = _HeldSearch(self._held, [grown, start])
                    search.explore()
                    yield self.regrow(search.best)

    def _start(self, lexicon: Lexicon) -> Hypothesis:
        return Hypothesis(float("inf"), self.scorer.restrictions.trusted, lexicon)


class _HeldSearch(GrammarSearch):
    """A short search for the rules of one lexicon."""

    @property
    def patience(self) -> int:
        return 0
