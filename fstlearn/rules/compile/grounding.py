"""A block over integer labels, in reading order, with a copy of each rule for each value of α."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from fstlearn.rules.compile.matching import Chain, LabelSets, Scanner, Step, passing_over
from fstlearn.rules.pattern import Bindings
from fstlearn.rules.prosodic.syllabified import syllabified
from fstlearn.rules.rule import Context, Rule
from fstlearn.rules.stage import MOST_PASSED_OVER, Stage
from fstlearn.segments import BOUNDARY
from fstlearn.segments.packed import Labels


class _ContextSide(NamedTuple):
    """One side of a context, listed away from the target, and the labels that it passes over."""

    steps: Chain
    unseen: int


class GroundRule(NamedTuple):
    """A rule without variables, as the chains that must match at the place where it starts."""

    rule: Rule
    bindings: Bindings
    ahead: list[Chain]  # the target, then a context on the unread side
    behind: list[Chain]  # contexts on the input read so far
    written: list[Chain]  # contexts on the output so far


class GroundBlock:
    """The rules of a block, and scanners that tell whose contexts hold on the side already read.

    In what a scanner holds, bit i is for rule i, and the next bit says that the last label was +.
    """

    def __init__(self, stage: Stage, right_to_left: bool) -> None:
        self.stage = syllabified(stage)
        self.labels = LabelSets(self.stage.symbols, self.stage.members)
        self.boundary = self.labels.label.get(BOUNDARY)
        self._right_to_left = right_to_left
        self._is_turned = right_to_left != stage.block.right_to_left
        self._order = slice(None, None, -1 if self._right_to_left else 1)
        grounded = (self._ground(rule, bindings) for rule, bindings in stage.instances)
        self.rules = [rule for rule in grounded if _can_match(rule)]
        self.insertions = sum(1 << i for i, g in enumerate(self.rules) if not g.rule.target)
        self.after_boundary = 1 << len(self.rules)
        boundary = [(Step(self.labels.boundary),)]
        self.input = Scanner([*(rule.behind for rule in self.rules), boundary], self.labels)
        self.output = Scanner([*(rule.written for rule in self.rules), boundary], self.labels)
        self._rewrites: dict[tuple[int, Labels], Labels | None] = {}

    def rewrite(self, index: int, read: Labels) -> Labels | None:
        """Return what a rule writes for its target, or None if `read` is only a part of that."""
        if (index, read) not in self._rewrites:
            rule, bindings = self.rules[index][:2]
            unseen = self._passed_over(rule)
            passed_over = sum(unseen >> label & 1 for label in read)
            output = None
            if len(read) - passed_over == len(rule.target):
                matched = [self.labels.symbols[label - 1] for label in read[self._order]]
                symbols = self.stage.rewrite(rule, bindings, matched)[self._order]
                output = tuple(self.labels.label[symbol] for symbol in symbols)
            self._rewrites[index, read] = output
        return self._rewrites[index, read]

    def write(self, state: int, output: Labels) -> tuple[int, Labels]:
        """Move the output scanner over `output`, and return that without any + that follows a +."""
        kept = []
        for label in output:
            if label != self.boundary or not self.output.holding(state) & self.after_boundary:
                kept.append(label)
                state = self.output.row(state)[label]
        return state, tuple(kept)

    def _ground(self, rule: Rule, bindings: Bindings) -> GroundRule:
        ahead: list[_ContextSide] = []
        behind: list[_ContextSide] = []
        written: list[_ContextSide] = []
        signs = self._signs(rule)
        for stated in rule.contexts:
            context = stated.mirrored() if self._right_to_left else stated
            ahead.append(self._right_side(context, bindings, signs))
            left = self._right_side(context.mirrored(), bindings, signs)
            (written if context.on_output and not self._is_turned else behind).append(left)
        if not rule.target:
            sides = [behind, ahead][self._order]
            for conditions, steps in zip(
                sides, self._around_gap(rule, bindings, signs), strict=True
            ):
                conditions.append(_ContextSide(steps, 0))
        unseen = self._passed_over(rule)
        steps = self.labels.steps(rule.target, bindings, unseen)[self._order]
        between = (Step(unseen, "?"),) * MOST_PASSED_OVER
        later = tuple(part for step in steps[1:] for part in (*between, step))
        target = steps[:1] + (later if signs else passing_over(steps[1:], unseen))
        return GroundRule(
            rule,
            bindings,
            [target + chain for chain in self._chains(ahead)] or [target],
            [chain[::-1] for chain in self._chains(behind)],
            [chain[::-1] for chain in self._chains(written)],
        )

    def _signs(self, rule: Rule) -> int:
        return sum(1 << self.labels.label[sign] for sign in self.stage.unseen(rule))

    def _passed_over(self, rule: Rule) -> int:
        return self.labels.unseen(None, {}, rule.target.names_boundary) | self._signs(rule)

    def _around_gap(self, rule: Rule, bindings: Bindings, signs: int) -> tuple[Chain, Chain]:
        """Return what must be left and right of a gap, for an insertion to take it and no other."""
        everything, boundary = (
            self.labels.everything,
            self.labels.boundary * rule.inserts_after_boundary,
        )
        if not (signs and self.stage.inserts_nucleus(rule, bindings)):
            return (), (Step(everything & ~boundary & ~signs),)
        left = (Step(boundary, "?"), Step(everything & ~boundary & ~signs))
        return left, (Step(everything & ~boundary),)

    def _right_side(self, context: Context, bindings: Bindings, signs: int) -> _ContextSide:
        unseen = self.labels.unseen(context.tier, bindings, context.sees_boundary(context.right))
        unseen |= signs
        return _ContextSide(self.labels.steps(context.right, bindings, unseen), unseen)

    def _chains(self, sides: Iterable[_ContextSide]) -> Iterator[Chain]:
        """Yield chains for the sides. Fixed windows on one tier become one, which saves states."""
        windows: dict[int, Chain] = {}
        for steps, unseen in sides:
            if any(step.repeat for step in steps):
                yield passing_over(steps, unseen)
            elif steps:
                free = Step(self.labels.everything & ~unseen)
                pairs = zip_longest(steps, windows.get(unseen, ()), fillvalue=free)
                windows[unseen] = tuple(Step(one.labels & other.labels) for one, other in pairs)
        for unseen, window in windows.items():
            while window and window[-1].labels | unseen == self.labels.everything:
                window = window[:-1]
            if window:
                yield passing_over(window, unseen)


def _can_match(rule: GroundRule) -> bool:
    chains = (*rule.ahead, *rule.behind, *rule.written)
    return all(step.labels or step.repeat for chain in chains for step in chain)
