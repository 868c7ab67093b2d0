"""Description length: the bits of the rules, the lexicon, and the words that they miss.

A rule often pays only once underlying forms change with it. So the score of some rules is taken
with each morpheme of a slot at its best candidate. Where the inputs are given, as in pairs, the
lexicon is empty and there is nothing to choose.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.induction import code_lengths
from fstlearn.induction.budget import Budget
from fstlearn.induction.drafts import Change, Draft
from fstlearn.induction.ordered import kernels
from fstlearn.induction.ordered.kernels import Choices, Derived, ErrorPrices, Trials
from fstlearn.induction.ordered.literals import Literals
from fstlearn.induction.ordered.restrictions import Restrictions
from fstlearn.induction.ordered.tables import RuleTables
from fstlearn.induction.proposals import USUAL_EDITS
from fstlearn.segments import PackedWords
from fstlearn.segments.packed import offsets_of

Drafts = tuple[Draft, ...]
# A form has a character for each label, since strings are quick to cut, join and hash.
LabelString = str
Lexicon = tuple[LabelString, ...]

# Smaller differences are rounding.
TOLERANCE = 1e-6
_MAX_SETTLING_ROUNDS = 4
# A variant of a grammar is given up once it would have to save more than this on shorter forms
# for morphemes whose words were all right.
_HOPED_FROM_FORMS = 40.0


def pack(forms: Sequence[LabelString]) -> PackedWords:
    """Return some forms as arrays."""
    labels = np.frombuffer("".join(forms).encode("utf-32-le"), "<i4").astype(np.int32)
    return PackedWords(labels, offsets_of(list(map(len, forms))))


def unpack(words: PackedWords) -> list[LabelString]:
    """Return each of some words as a form."""
    text = words.labels.astype("<i4").tobytes().decode("utf-32-le")
    return [text[start:end] for start, end in pairwise(words.offsets.tolist())]


class Hypothesis(NamedTuple):
    """Rules and a lexicon, with their whole description length."""

    bits: float
    rules: Drafts
    lexicon: Lexicon


@dataclass(frozen=True, eq=False)
class TrialPool:
    """The words on which rules are scored, in runs among which the best is chosen.

    The first choices are of a form for each of `morphemes`, which share no word. Their candidates
    are `forms`, each tried in all its morpheme's words, with the other morphemes as in `lexicon`.
    Any later choices have one candidate, for words whose inputs are fixed. The bits of `choices`
    are those beyond a choice's cheapest candidate, and `fixed_bits` is the rest of the lexicon.
    """

    trials: Trials
    choices: Choices
    lexicon: Lexicon
    morphemes: Sequence[int]
    forms: Sequence[LabelString]
    fixed_bits: float

    @property
    def inputs(self) -> PackedWords:
        """The input of each trial."""
        return PackedWords(self.trials.inputs, self.trials.input_offsets)

    @property
    def outputs(self) -> PackedWords:
        """What each trial should give."""
        return PackedWords(self.trials.outputs, self.trials.output_offsets)

    def candidates(self) -> dict[int, Sequence[LabelString]]:
        """Return each morpheme's candidates."""
        runs = pairwise(self.choices.first_candidate.tolist())
        return {m: self.forms[a:z] for m, (a, z) in zip(self.morphemes, runs, strict=False)}

    def choosing(self, candidates: Sequence[int]) -> Lexicon:
        """Return the lexicon with one candidate for each morpheme."""
        lexicon = list(self.lexicon)
        for morpheme, candidate in zip(self.morphemes, candidates, strict=False):
            lexicon[morpheme] = self.forms[candidate]
        return tuple(lexicon)


class Scorer(ABC):
    """Scores rules on a learner's data, which a subclass supplies as pools.

    It keeps every word's derivation under the last baseline, so a grammar that differs from that
    in one rule costs little more to score than the rule.

    Args:
        tables: The rules tried so far, which scorers over one inventory may share.
        budget: Where work is counted.
        open_slots: The number of slots, or sets of morphemes, whose forms are to be chosen.
        rule_weight: How many times the rules' own bits count.
    """

    restrictions = Restrictions()
    most_edits = USUAL_EDITS

    def __init__(
        self, tables: RuleTables, budget: Budget, open_slots: int = 0, rule_weight: float = 1.0
    ) -> None:
        self.tables, self.inventory, self.budget = tables, tables.inventory, budget
        self.open_slots, self.rule_weight = open_slots, rule_weight
        self.prices = ErrorPrices(code_lengths.WRONG_WORD, code_lengths.WRONG_SEGMENT)
        self.edit_costs = self.inventory.edit_costs
        self._literals = cache(Literals)
        self._pools = lru_cache(maxsize=64)(self.make_pool)
        self._derivations = lru_cache(maxsize=4)(self._derive_all)
        self._base: Drafts = ()

    @property
    def arrays(self) -> kernels.RuleArrays:
        """The rules numbered so far, and this scorer's costs of edits, for the kernels."""
        return self.tables.arrays._replace(edit_costs=self.edit_costs)

    @property
    def literals(self) -> Literals:
        """The conditions that rules may be given."""
        return self._literals(self.tables, self.restrictions.scope)

    @abstractmethod
    def make_pool(self, lexicon: Lexicon, slot: int | None) -> TrialPool:
        """Return the pool with candidates for one slot of a lexicon, or with None for no slot."""

    def pool(self, lexicon: Lexicon, slot: int) -> TrialPool:
        """Return the pool of a slot, if slots are open, and else of the lexicon as it is."""
        return self._pools(lexicon, slot if self.open_slots else None)

    def varied(
        self,
        open_slots: int | None = None,
        strictness: float = 1,
        prices: ErrorPrices | None = None,
    ) -> Self:
        """Return a scorer with other prices, or that chooses forms only in the first slots."""
        other = copy(self)
        other.open_slots = self.open_slots if open_slots is None else open_slots
        other.rule_weight, other.prices = self.rule_weight * strictness, prices or self.prices
        return other

    def admits(self, change: Change) -> bool:
        """Say whether a change may be proposed."""
        return self.restrictions.scope.has_change(change) and not change.pairs

    def draft_bits(self, rule: Draft) -> float:
        """Return the length of a rule, before it is weighted."""
        return self.tables.bits(rule)

    def rule_bits(self, rules: Drafts) -> float:
        """Return what some rules cost here."""
        return self.rule_weight * sum(map(self.draft_bits, rules))

    def rank(
        self, grammars: Sequence[Drafts], pool: TrialPool, limit: float = np.inf
    ) -> list[Hypothesis]:
        """Return the grammars that come to less than `limit`, best first, with their lexicons.

        One may be passed over if it gets there only by shortening many forms that were right.
        """
        # Grammars share most of their rules, which are slow to hash.
        shared = {id(rule): rule for rules in grammars for rule in rules}
        bits = {key: self.draft_bits(rule) for key, rule in shared.items()}
        number = cache(lambda key: self.tables.number(shared[key]))
        priced: dict[tuple[int, ...], tuple[Drafts, float]] = {}
        for rules in filter(self.restrictions.admit, grammars):
            keys = list(map(id, rules))
            if (
                length := self.rule_weight * sum(map(bits.__getitem__, keys)) + pool.fixed_bits
            ) < limit:
                priced.setdefault(tuple(map(number, keys)), (rules, length))
        numbers = np.full((len(priced), max(map(len, priced), default=0)), -1, dtype=np.int64)
        for row, numbered in zip(numbers, priced, strict=True):
            row[: len(numbered)] = numbered
        listed = [rules for rules, _ in priced.values()]
        fixed = np.array([length for _, length in priced.values()], dtype=np.float64)
        # One grammar is scored sooner without a baseline, since most candidates fail at once.
        if len(grammars) > 1 or not pool.forms:
            base = self._derivations(self._base, pool, self.prices)
        else:
            base = _underived(pool)
        totals, chosen, work = kernels.score(
            numbers, limit - fixed, self.arrays, pool.trials, pool.choices, base, self.prices
        )
        self.budget.spend(work, calls=len(grammars) + 3)
        chosen = chosen[:, : len(pool.morphemes)]
        totals = np.round(totals + fixed, 6)
        return [
            Hypothesis(float(totals[index]), listed[index], pool.choosing(chosen[index].tolist()))
            for index in np.argsort(totals, kind="stable").tolist()
            if totals[index] < limit
        ]

    def baseline(self, rules: Drafts, pool: TrialPool) -> Hypothesis:
        """Score a grammar whose variants are about to be ranked."""
        self._base = rules
        return self.rank([rules], pool)[0]

    def _derive_all(self, rules: Drafts, pool: TrialPool, prices: ErrorPrices) -> Derived:
        numbers, arrays = self.tables.numbers(rules), self.arrays
        stages, changes = [pool.inputs], [np.zeros(len(pool.inputs), np.int64)]
        for rule in numbers.reshape(-1, 1):
            self.budget.spend(2 * len(stages[-1].labels))
            labels, ends, more = kernels.derive(rule, arrays, stages[-1].labels, stages[-1].offsets)
            stages.append(PackedWords(labels, ends))
            changes.append(changes[-1] + more)
        trials = Trials.of(stages[-1], pool.outputs, pool.trials.change_bits)
        errors = kernels.error_bits(arrays, trials, prices)
        bits = errors + changes[-1] * trials.change_bits
        labels = np.concatenate([stage.labels for stage in stages])
        offsets = offsets_of(np.concatenate([stage.lengths for stage in stages]))
        order, rest = _scoring_order(pool.choices, bits, errors)
        return Derived(numbers, labels, offsets, np.concatenate(changes), bits, order, rest)

    def settle(self, rules: Drafts, lexicon: Lexicon) -> Hypothesis:
        """Choose the forms of each slot in turn, until none changes."""
        count, unchanged = self.open_slots or 1, 0
        for turn in range(_MAX_SETTLING_ROUNDS * count):
            best = self.baseline(rules, self.pool(lexicon, turn % count))
            unchanged = unchanged + 1 if best.lexicon == lexicon else 0
            lexicon = best.lexicon
            if unchanged == count:
                break
        return best

    def derive(self, rules: Sequence[Draft], words: PackedWords) -> PackedWords:
        """Return what ordered rules make of some words, with their boundaries, and count it."""
        self.budget.spend(len(words.labels) * (len(rules) + 1))
        return self.tables.derive(rules, words)

    def error_bits(self, derived: PackedWords, outputs: PackedWords) -> Floats:
        """Return what it costs that each of some words is not as it should be."""
        trials = Trials.of(derived, outputs, np.zeros(len(derived)))
        return kernels.error_bits(self.arrays, trials, self.prices)

    def spend(self, labels: int, rules: int, pool: TrialPool, calls: int) -> None:
        """Count the work of taking labels through rules, and comparing them with a pool's words."""
        length = len(pool.trials.outputs) / max(len(pool.trials.change_bits), 1)
        self.budget.spend(labels * (rules + 1 + length / 3), calls)


def _underived(pool: TrialPool) -> Derived:
    trials, count = pool.trials, len(pool.choices.first_candidate) - 1
    words, changes = (trials.inputs, trials.input_offsets), np.zeros(len(pool.inputs), np.int64)
    return Derived(changes[:0], *words, changes, np.zeros(0), np.arange(count), np.zeros(count))


def _scoring_order(choices: Choices, bits: Floats, errors: Floats) -> tuple[Indices, Floats]:
    """Return the choices with the dearest errors first, and the least that those after each cost.

    A worse grammar then soon passes its limit. `bits` and `errors` are those of the trials.
    """
    first_candidate, first_trial, own = choices
    owners = np.repeat(np.arange(len(own)), np.diff(first_trial))
    totals, wrong = own + np.bincount(owners, bits, len(own)), np.bincount(owners, errors, len(own))
    least, missed = (np.minimum.reduceat(x, first_candidate[:-1]) for x in (totals, wrong))
    order = np.argsort(-missed, kind="stable")
    kept = np.where(missed > 0, 0, least)[order]
    return order, np.maximum(kept.sum() - np.cumsum(kept) - _HOPED_FROM_FORMS, 0)
