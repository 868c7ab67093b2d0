"""The cascade learner's search, kept apart so that opening its models loads no Numba."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from math import inf
from random import Random

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Indices, first_of_each
from fstlearn.base.errors import BudgetError
from fstlearn.base.files import PathLike
from fstlearn.base.options import whole_number
from fstlearn.grammar import Grammar, grammar_from_rules
from fstlearn.grammar.evaluation import find_mismatches
from fstlearn.induction.budget import WORK_PER_SECOND, Budget
from fstlearn.induction.findings import Ordering
from fstlearn.induction.inventory import BOUNDARY_LABEL, SegmentInventory
from fstlearn.induction.marked_pairs import MarkedPairs, as_written, best_reading, ways_to_read
from fstlearn.induction.notation import ERASE_BOUNDARIES, as_block
from fstlearn.induction.ordered.moves import polish
from fstlearn.induction.ordered.narrowing import narrowed
from fstlearn.induction.ordered.orderings import changed_words, interactions
from fstlearn.induction.ordered.residue import without_boundaries
from fstlearn.induction.ordered.restrictions import Restrictions, Scope
from fstlearn.induction.ordered.scoring import Drafts, unpack
from fstlearn.induction.ordered.tables import RuleTables
from fstlearn.induction.ordered.trusted import over_data, own_table, passes_of, read_trusted
from fstlearn.induction.strata import ways_to_stratify
from fstlearn.induction.stress import StressRules, stress_rules
from fstlearn.learners.cascade.result import OrderedGrammar, annotated
from fstlearn.learners.cascade.scorer import ListingScorer, PairScorer
from fstlearn.learners.cascade.strategy import CascadeSearch
from fstlearn.learners.sample import Sample
from fstlearn.rules import Block, RuleSystem
from fstlearn.segments import Alphabet, PackedWords
from fstlearn.segments.alignment import differing

DEFAULT_SECONDS, DEFAULT_REPLACING_SECONDS = 300.0, 15.0
# With more pairs than this, rules are found on a sample, to which pairs that they miss are added.
_SEARCHED_PAIRS, _FIRST_SAMPLE = 1500, 400
_SAMPLE_SHARE, _MENDING_ROUNDS, _MOST_ADDED = 0.4, 4, 1000
_LISTED_PAIRS = 20_000
# The last polishing has work of its own: a second and this share of the search's, up to a limit.
_POLISHING_SECONDS, _POLISHING_SHARE = 10.0, 0.2
# Among a few pairs, one word may be all the evidence that a rule has. So rules have their full
# weight only in a sample of this size.
_FULL_SAMPLE = 40
# While errors are overpriced, so are rules.
_SEARCH_WEIGHT = 2.0
# With this weight, the length of the rules only decides among cascades that fit equally well.
_FIT_FIRST = 0.01
# Rules of stress that miss more than this share of the pairs are not kept.
_MOST_IRREGULAR_STRESS = 0.25


def learn_cascade(
    sample: Sample,
    *,
    max_rules: int | None = None,
    replace_only: bool = False,
    trusted: Grammar | PathLike | None = None,
    time_budget: float | None = None,
    progress: bool = True,
) -> OrderedGrammar:
    """Return the shortest cascade found within `time_budget` seconds, or before Ctrl-C.

    Args:
        sample: The pairs, and any feature table. Of an input's outputs, the commonest is learned.
        max_rules: The most rules to learn, not counting trusted ones.
        replace_only: Allow only replacements of 1 to 3 symbols by 0 to 3. With `max_rules` too,
            a cascade that derives every pair is preferred to any shorter description.
        trusted: A rule file, or a grammar of rules, to keep in its order and learn around.
        time_budget: The most seconds to search. The default is a few minutes' work, or with
            `replace_only` a few seconds'.
        progress: Whether to show a bar, if standard error is a terminal.

    Raises:
        FstlearnError: An option has a wrong value, or the trusted rules cannot be used.
        BudgetError: There are too many different segments, or a word is too long.
    """
    budget = Budget(time_budget, DEFAULT_REPLACING_SECONDS if replace_only else DEFAULT_SECONDS)
    most = inf if max_rules is None else whole_number("max_rules", max_rules)
    scope = Scope.REPLACEMENTS if replace_only else Scope.VARIABLES
    if trusted is None:
        symbols = sorted({*sample.input_alphabet, *sample.output_alphabet})
        system = RuleSystem((), sample.features.restrict(symbols))
    else:
        system = read_trusted(trusted, sample.given_features)
        sample = _with_own_table(sample, system)
        segments = {*sample.input_alphabet, *sample.output_alphabet}
        system = over_data(system, segments, sample.given_features)
    _check_size(sample, system)
    spare = next(name for n in count() if (name := f"X{n or ''}") not in system.features)
    table, sides = system.features.covering([*system.features, spare]), _sides(sample)
    habits = system.suprasegmentals
    ways = (
        [as_written(table, *sides)] if replace_only else ways_to_read(table, *sides, given=habits)
    )
    if system.blocks and not habits:
        # Such rules take marks for segments, and must go on doing so.
        first = next(iter(ways))
        ways = [as_written(table, *sides) if first.has_marks else first]

    def grammars() -> Iterator[OrderedGrammar]:
        for pairs in ways:
            problem = _Problem(sample, pairs, system, budget, Restrictions(scope, True, (), most))
            with budget.shown(progress):
                rules = problem.search()
            yield problem.grammar(rules)
            if budget.is_spent:
                return

    with budget.interruptible():
        grammar = best_reading(grammars())
    assert grammar is not None
    return grammar


def _with_own_table(sample: Sample, trusted: RuleSystem) -> Sample:
    """Return a sample with the rules' feature table, if it has none and theirs is not IPA's."""
    if sample.given_features is not None or (table := own_table(trusted)) is None:
        return sample
    words = (map(alphabet.join, alphabet.decode_all(side)) for alphabet, side in _sides(sample))
    return Sample.from_pairs(zip(*words, sample.counts.tolist(), strict=True), table)


def _check_size(sample: Sample, system: RuleSystem) -> None:
    if len(system.features) > limits.CASCADE_SEGMENTS:
        raise BudgetError(
            f"There are {len(system.features):,} different segments, and the limit is"
            f" {limits.CASCADE_SEGMENTS:,}. Check that the words are split into segments."
        )
    for alphabet, words in _sides(sample):
        if words.lengths.max() > limits.CASCADE_WORD_SEGMENTS:
            word = alphabet.join(alphabet.decode(words[int(words.lengths.argmax())]))
            raise BudgetError(
                f"{word!r:.30}… is over the cascade learner's limit of"
                f" {limits.CASCADE_WORD_SEGMENTS:,} segments. Give one word on each line."
            ).about(word)


def _sides(sample: Sample) -> list[tuple[Alphabet, PackedWords]]:
    return [(sample.input_alphabet, sample.inputs), (sample.output_alphabet, sample.outputs)]


def _stress_blocks(pairs: MarkedPairs, budget: Budget, most: float) -> tuple[Block, ...]:
    """Return at most so many rules for any stress that the pairs assign, if they predict it."""
    weight = min(len(pairs) / _FULL_SAMPLE, 1)
    found = (stress_rules(steps.stress, budget, weight) for steps in ways_to_stratify(pairs))
    best = min(found, key=lambda rules: rules.bits, default=StressRules())
    count = sum(len(block.rules) for block in best.blocks)
    return best.blocks if best.unexplained < _MOST_IRREGULAR_STRESS and count <= most else ()


class _Problem:
    """A sample and the trusted rules of `system` over one inventory, which has a spare symbol."""

    def __init__(
        self,
        sample: Sample,
        pairs: MarkedPairs,
        system: RuleSystem,
        budget: Budget,
        restrictions: Restrictions,
    ) -> None:
        self.sample, self.pairs, self.system, self.budget = sample, pairs, system, budget
        self.spare = next(name for name in pairs.written if name not in system.features)
        data = {*sample.input_alphabet, *sample.output_alphabet}
        unheard = Alphabet((*(s for s in system.features if s not in data), self.spare))
        texts = [*pairs.texts, (unheard, unheard.encode_all([unheard.symbols]))]
        self.inventory = SegmentInventory(
            pairs.table, *texts, nearest=system.nearest, marked=pairs.marked
        )
        self.tables = RuleTables(self.inventory)
        self.inputs, self.outputs = pairs.labelled(self.inventory)
        # Rules of stress are found first, and the search then takes them as it does trusted ones.
        stress = () if system.blocks else _stress_blocks(pairs, budget, restrictions.max_rules)
        self.given = system.blocks or stress
        passes = (passes_of(system, block, self.inventory, pairs.marked) for block in self.given)
        self.restrictions = restrictions._replace(
            trusted=tuple(map(self.tables.trust, passes)),
            max_rules=restrictions.max_rules - sum(len(block.rules) for block in stress),
        )

    def search(self) -> Drafts:
        """Return the best rules that the budget finds."""
        by_count = np.argsort(-self.sample.counts, kind="stable")
        pairs = np.sort(by_count[first_of_each(self.inputs.ranks()[by_count])])
        weight = min(len(pairs) / _FULL_SAMPLE, 1)
        fits_first = (
            self.restrictions.scope == Scope.REPLACEMENTS and self.restrictions.max_rules < inf
        )
        rules = self._rounds(pairs, _FIT_FIRST if fits_first else weight * _SEARCH_WEIGHT)
        listed = self._scorer(_some(pairs, _LISTED_PAIRS), weight)
        if fits_first and not len(listed.missed(rules)):
            return rules
        seconds = min(_POLISHING_SECONDS, _POLISHING_SHARE * self.budget.used / WORK_PER_SECOND + 1)
        judge = ListingScorer(listed, rules, Budget(None, seconds), weight**2)
        return narrowed(self.tables, polish(judge, judge.settle(rules, ())).rules, listed.inputs)

    def _rounds(self, pairs: Indices, weight: float) -> Drafts:
        """Search among some of the pairs, and mend the rules while others show them wrong."""
        budget, limit, whole = self.budget, self.budget.limit, self._scorer(pairs, weight)
        chosen = pairs if len(pairs) <= _SEARCHED_PAIRS else _some(pairs, _FIRST_SAMPLE)
        spare = self.inventory.labels[self.spare]
        search = CascadeSearch(self._scorer(chosen, weight), self.restrictions.trusted, spare)
        budget.limit *= _SAMPLE_SHARE if len(chosen) < len(pairs) else 1
        search.explore()
        budget.limit, count = limit, len(search.best.rules)
        for round_number in range(_MENDING_ROUNDS):
            new = np.setdiff1d(pairs[whole.missed(search.best.rules)], chosen)
            if len(new) and not budget.is_spent:
                chosen = np.union1d(chosen, _some(new, min(len(chosen), _MOST_ADDED)))
                search = CascadeSearch(self._scorer(chosen, weight), search.best.rules, spare)
                search.mend()
            # More rules may be only patches, so they are taken apart once, and mended again.
            if round_number == _MENDING_ROUNDS // 2 - 1 and len(search.best.rules) > count:
                search.revise()
        return search.best.rules

    def grammar(self, rules: Drafts) -> OrderedGrammar:
        """Return the grammar of some rules, with what the pairs say about them."""
        sample, catalogue = self.sample, self.tables.code.catalogue
        blocks = [
            self.given[rule.trusted - 1] if rule.trusted else as_block(rule, catalogue)
            for rule in rules
        ]
        support = list(map(len, changed_words(self.tables, rules, self.inputs)))
        is_trusted = [bool(rule.trusted and self.system.blocks) for rule in rules]
        if erased := self._boundaries_to_erase(rules):
            blocks, support = [*blocks, ERASE_BOUNDARIES], [*support, erased]
            is_trusted.append(False)
        symbols = self.system.features.segments
        uses_spare = any(self.spare in rule.symbols for block in blocks for rule in block.rules)
        table = self.pairs.written if uses_spare else self.system.features
        habits = self.pairs.system(tuple(blocks)).suprasegmentals or self.system.suprasegmentals
        system = replace(self.system, blocks=tuple(blocks), features=table, suprasegmentals=habits)
        assigns = self.given and not self.system.blocks
        plain = grammar_from_rules(
            system,
            sample.input_alphabet.admitting(self.pairs.unstressed(symbols) if assigns else symbols),
            Alphabet(symbols, sample.output_alphabet.spaced),
            table=sample.given_features,
        )
        inputs, expected = (alphabet.decode_all(words) for alphabet, words in _sides(sample))
        heard = unpack(without_boundaries(self.outputs))
        orderings = [
            Ordering(first, second, kind, sample.input_alphabet.join(inputs[word]))
            for first, second, kind, word in interactions(
                self.tables, rules, unpack(self.inputs), heard
            )
        ]
        text = annotated(blocks, support, is_trusted, orderings)
        text += plain.description.removeprefix(str(system))
        return OrderedGrammar(
            plain.cascade,
            description="\n".join([text, *(f"% {note}" for note in self.budget.notes)]),
            features=plain.features,
            exceptions=find_mismatches(inputs, expected, plain.apply_all(inputs)),
            support=[n for n, block in zip(support, blocks, strict=True) for _ in block.rules],
            orderings=orderings,
            notes=self.budget.notes,
        )

    def _scorer(self, pairs: Indices, weight: float) -> PairScorer:
        words = self.inputs.take(pairs), self.outputs.take(pairs)
        return PairScorer(*words, self.tables, self.budget, self.restrictions, weight)

    def _boundaries_to_erase(self, rules: Drafts) -> int:
        """Count the words that still have a + after some rules, if no output has one."""
        if BOUNDARY_LABEL in self.outputs.labels:
            return 0
        derived = self.tables.derive(rules, self.inputs)
        return len(differing(derived, without_boundaries(derived)))


def _some(pairs: Indices, most: int) -> Indices:
    return np.array(sorted(Random(0).sample(pairs.tolist(), min(most, len(pairs)))), np.int64)
