"""Rules with weights, which compete for each symbol of a word.

Every symbol is rewritten, in one of the ways that rules with no context offer for it. A way to
rewrite the whole word scores the weights of all the rules that it obeys, once for each site, and
its probability is in proportion to exp(score). That is a conditional random field.

There may be tens of thousands of rules, so they are held in tables, and made `Rule`s on demand.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple, overload

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices
from fstlearn.machines.pool import Pool
from fstlearn.rules.pattern import Pattern
from fstlearn.rules.rule import Context, PlacedRule, Rule
from fstlearn.segments import Alphabet, SegmentClass, Word, quote
from fstlearn.segments.packed import Labels
from fstlearn.segments.parts import parts_of

EDGE_LABEL = 0
# In place of a tier's class.
NO_TIER = -1
# The weight of a rule that cannot be obeyed. No others add up to half of it.
NEVER = -1e9


@dataclass(frozen=True)
class NamedClass(SegmentClass):
    """Some listed symbols, which rules call by a name or by the features that they share."""

    name: str = ""

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class WeightedRule(PlacedRule):
    """A rule that adds its weight to a word's score wherever it is obeyed."""

    weight: float = 0.0

    def __str__(self) -> str:
        return f"{super().__str__()} {weight_mark(self.weight)}"


def weight_mark(weight: float) -> str:
    """Return a weight as it stands at the end of a rule."""
    return "(never)" if weight == NEVER else f"(weight {weight + 0.0:.10g})"


class Rewrite(NamedTuple):
    """One way to rewrite one symbol."""

    reads: int
    writes: Labels


class TierSide(NamedTuple):
    """One side of a context on one tier. Its classes are listed away from the target."""

    is_right: bool
    tier: int
    on_output: bool
    classes: tuple[int, ...]

    def asking(self, classes: tuple[int, ...]) -> "TierSide":
        """Return the run with other classes, less those that lie past class 0, the edge."""
        return TierSide(*self[:3], classes[: (*classes, 0).index(0) + 1])


TierSides = tuple[TierSide, ...]
Rewrites = tuple[Rewrite, ...]


class RuleTable(NamedTuple):
    """Some changes and contexts, and for each rule the numbers of its own, and its weight."""

    changes: Sequence[Rewrites]
    contexts: Sequence[TierSides]
    change: Indices
    context: Indices
    weight: Floats

    @staticmethod
    def of(rules: Sequence[tuple[Rewrites, TierSides, float]]) -> "RuleTable":
        """Set out rules, each as its rewrites, its context and its weight."""
        changes, contexts = Pool[Rewrites](), Pool[TierSides]()
        change = np.array(changes.add_all(rule[0] for rule in rules), np.int64)
        context = np.array(contexts.add_all(rule[1] for rule in rules), np.int64)
        weight = np.array([rule[2] for rule in rules], np.float64)
        return RuleTable(changes.items, contexts.items, change, context, weight)


@dataclass(frozen=True, eq=False)
class Competition(Sequence[WeightedRule]):
    """Weighted rules, as tables.

    Attributes:
        symbols: All that rules read and write. The label that it lacks, 0, is the word's edge.
        inputs, outputs: The symbols of words.
        decomposes: Whether rules read the parts of the input's symbols, and not the symbols.
        rewrites: All that is on offer, sorted by what it reads.
        classes, contexts: What runs, and then rules, refer to by number.
        changes: The rewrites, by number, that a rule's target and change stand for. They read
            different symbols, and write strings of one length.
        change, context, weight: Those of each rule.
    """

    symbols: Alphabet
    inputs: Alphabet
    outputs: Alphabet
    decomposes: bool
    rewrites: tuple[Rewrite, ...]
    classes: tuple[NamedClass, ...]
    contexts: tuple[TierSides, ...]
    changes: tuple[tuple[int, ...], ...]
    change: Indices
    context: Indices
    weight: Floats

    @staticmethod
    def of(
        symbols: Alphabet,
        inputs: Alphabet,
        outputs: Alphabet,
        decomposes: bool,
        classes: Sequence[NamedClass],
        rules: RuleTable,
    ) -> "Competition":
        """Number the rewrites of some rules, and keep only the outputs that they write."""
        rewrites = Pool(sorted({rewrite for some in rules.changes for rewrite in some}))
        written = sorted({label for rewrite in rewrites.items for label in rewrite.writes})
        return Competition(
            symbols,
            inputs,
            replace(outputs, symbols=symbols.decode(written)),
            decomposes,
            tuple(rewrites.items),
            tuple(classes),
            tuple(rules.contexts),
            tuple(tuple(rewrites.add_all(some)) for some in rules.changes),
            rules.change,
            rules.context,
            rules.weight,
        )

    def __len__(self) -> int:
        return len(self.weight)

    @overload
    def __getitem__(self, index: int) -> WeightedRule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[WeightedRule]: ...
    def __getitem__(self, index: int | slice) -> WeightedRule | Sequence[WeightedRule]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        bare = self.as_rule(self.changes[self.change[index]])
        contexts = self.as_contexts(self.contexts[self.context[index]])
        return WeightedRule(bare.target, bare.change, contexts, weight=float(self.weight[index]))

    def __repr__(self) -> str:
        return f"<Competition of {len(self):,} rules>"

    def as_rule(self, change: Sequence[int]) -> Rule:
        """Return some rewrites as one rule with no context, whose sets pair off."""
        reads, writes = zip(*(self.rewrites[number] for number in change), strict=True)
        items = (item if len(set(item)) > 1 else item[:1] for item in zip(*writes, strict=True))
        target, *written = (SegmentClass.of(*self.symbols.decode(s)) for s in (reads, *items))
        return Rule(Pattern.of(target), tuple(written))

    def as_contexts(self, runs: TierSides) -> tuple[Context, ...]:
        """Return runs as contexts."""
        return tuple(
            Context(
                Pattern.of(*(self.classes[number] for number in left)),
                Pattern.of(*(self.classes[number] for number in right)),
                tier=None if tier == NO_TIER else self.classes[tier],
                on_output=on_output,
            )
            for left, right, tier, on_output in paired(runs)
        )

    @cached_property
    def masks(self) -> Flags:
        """Whether each class holds each label. A last row, that of NO_TIER, holds them all."""
        masks = np.zeros((len(self.classes) + 1, len(self.symbols) + 1), np.bool_)
        for mask, segments in zip(masks, self.classes, strict=False):
            mask[[self.symbols.labels[str(symbol)] for symbol in segments.among or ()]] = True
            mask[EDGE_LABEL] = segments.edge
        masks[NO_TIER] = True
        return masks

    @cached_property
    def reads(self) -> Indices:
        """The label that each rewrite reads."""
        return np.array([rewrite.reads for rewrite in self.rewrites], np.int64)

    def letters(self, word: Word) -> Labels:
        """Return the labels that rules read in a word."""
        parts = (parts_of(s, self.inputs) if self.decomposes else (s,) for s in word)
        return tuple(self.symbols.labels[part] for some in parts for part in some)

    def matching(self, letters: Labels, site: int, written: Labels) -> dict[int, list[int]]:
        """Return each rewrite on offer at a site, and the rules that it would obey there.

        This is the definition of what the rules mean. The machines are tested against it.
        """
        views, view, classes, runs = self._runs
        seen = np.full((len(views), classes.shape[1]), EDGE_LABEL)
        for row, (is_right, tier, on_output) in zip(seen, views, strict=True):
            behind = written if on_output else letters[:site]
            outward = letters[site + 1 :] if is_right else behind[::-1]
            nearest = [label for label in outward if self.masks[tier, label]][: len(row)]
            row[: len(nearest)] = nearest
        holds = self.masks[classes, seen[view]].all(axis=1)
        offered = {n: self._rules_of[n] for n in np.flatnonzero(self.reads == letters[site])}
        return {
            int(rewrite): rules[holds[runs[self.context[rules]]].all(axis=1)].tolist()
            for rewrite, rules in offered.items()
        }

    def runs_of(self, rule: int) -> TierSides:
        """Return the context of a rule."""
        runs: TierSides = self.contexts[self.context[rule]]
        return runs

    def deciding_rule(self, matching: dict[int, list[int]], chosen: int) -> int:
        """Return the rule that does most for a choice, against what would win with no context."""
        bare = {n: [r for r in rules if not self.runs_of(r)] for n, rules in matching.items()}
        usual = max(bare, key=lambda rewrite: self.weight[bare[rewrite]].sum())
        ours, theirs = set(matching[chosen]), set(matching[usual])
        gains = {rule: self.weight[rule] for rule in sorted(ours - theirs) if self.runs_of(rule)}
        gains |= {rule: -self.weight[rule] for rule in sorted(theirs - ours) if self.runs_of(rule)}
        helpful = (rule for rule in gains if gains[rule] > 0)

        def merit(rule: int) -> tuple[bool, float]:
            """A rule for this letter alone says more than one that many share."""
            return rule in ours and len(self.changes[self.change[rule]]) == 1, gains[rule]

        return max(helpful, key=merit, default=bare[chosen][0])

    @cached_property
    def _rules_of(self) -> list[Indices]:
        rules: list[list[int]] = [[] for _ in self.rewrites]
        for rule, change in enumerate(self.change.tolist()):
            for rewrite in self.changes[change]:
                rules[rewrite].append(rule)
        return [np.array(some, np.int64) for some in rules]

    @cached_property
    def _runs(self) -> tuple[list[tuple[bool, int, bool]], Indices, Indices, Indices]:
        """Where runs look; each run's number among those, and its classes; each context's runs."""
        runs, views = Pool([TierSide(False, NO_TIER, False, ())]), Pool[tuple[bool, int, bool]]()
        contexts = _filled_out([runs.add_all(context) for context in self.contexts], 0)
        view = np.array(views.add_all(run[:3] for run in runs.items))
        classes = _filled_out([run.classes for run in runs.items], NO_TIER)
        return views.items, view, classes, contexts


def _filled_out(rows: Sequence[Sequence[int]], filler: int) -> Indices:
    columns = list(zip_longest(*rows, fillvalue=filler))
    return np.array(columns, np.int64).reshape(len(columns), len(rows)).T


def paired(runs: TierSides) -> list[tuple[tuple[int, ...], tuple[int, ...], int, bool]]:
    """Put a left and a right run together if they share a tier, with their classes as written."""
    pairs: list[tuple[tuple[int, ...], tuple[int, ...], int, bool]] = []
    for is_right, tier, on_output, classes in runs:
        for at, (left, right, other, was_on_output) in enumerate(pairs):
            if other == tier and not (right if is_right else left):
                sides = (left, classes) if is_right else (classes[::-1], right)
                pairs[at] = *sides, tier, on_output or was_on_output
                break
        else:
            left, right = ((), classes) if is_right else (classes[::-1], ())
            pairs.append((left, right, tier, on_output))
    return pairs


def listed_class(symbols: Sequence[str], edge: bool = False, name: str = "") -> NamedClass:
    """Return a class of some symbols. With no name, it is written as their list."""
    name = name or (quote(symbols[0]) if len(symbols) == 1 and not edge else "")
    return NamedClass(
        among=tuple(symbols),
        edge=edge,
        name=name or str(SegmentClass((), tuple(symbols), False, edge)),
    )
