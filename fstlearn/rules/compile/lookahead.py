"""Deciding which rule applies at one place, as the labels after that place are read."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from fstlearn.base.arrays import bits_of
from fstlearn.machines.pool import Pool
from fstlearn.rules.compile.grounding import GroundBlock
from fstlearn.rules.compile.matching import Chains
from fstlearn.segments.packed import Labels


class Replaced(NamedTuple):
    output: Labels
    length: int  # how many labels of the input it replaces


# A rule's index, and its outcome once the whole of its target has been read.
_Contender = tuple[int, Replaced | None]


class Decision(NamedTuple):
    """The rules that may still apply at a place, in order. With none left, it is decided."""

    candidates: tuple[_Contender, ...]
    otherwise: Replaced
    live: int = 0  # the candidates' partial matches
    read: Labels = ()  # kept only while some candidate's target is incomplete
    output_checked: bool = True


class Decisions:
    """Numbers the decisions that arise in a block, and remembers how each label changes them."""

    def __init__(self, block: GroundBlock) -> None:
        self._block = block
        ahead = [[(*c, block.labels.anything) for c in rule.ahead] for rule in block.rules]
        self._chains = Chains((chain for chains in ahead for chain in chains), block.labels.count)
        self._ends = [self._chains.ends(chains) for chains in ahead]
        self._spans = [{self._chains.span[chain] for chain in chains} for chains in ahead]
        self._numbers = Pool[Decision]()
        self.numbered = self._numbers.items
        self._labels = range(block.labels.count)
        self._first_live = [self._chains.after(self._chains.start, x) for x in self._labels]
        self._starting_with = self._live_rules(self._first_live)
        self.row = cache(self._row)
        self.opening = cache(self._opening)
        self.given_output = cache(self._given_output)
        self._opened = cache(self._open)

    def _live_rules(self, matches: list[int]) -> list[int]:
        """Return the rules that are live in each set of matches, trying only those with a bit."""
        owners: defaultdict[int, list[int]] = defaultdict(list)
        for index, spans in enumerate(self._spans):
            for bit in bits_of(min(spans)):
                owners[bit].append(index)
        tried = {live: {i for bit in bits_of(live) for i in owners[bit]} for live in set(matches)}
        rules = {
            live: sum(1 << index for index in indices if self._is_live(index, live))
            for live, indices in tried.items()
        }
        return [rules[live] for live in matches]

    def _opening(self, rules: int, at_gap: bool) -> list[int]:
        """For each label, return the decision at it, or at the gap before it, among some rules."""
        rules &= self._block.insertions if at_gap else ~self._block.insertions
        starting = self._starting_with
        return [self._opened(rules & starting[label], label, at_gap) for label in self._labels]

    def _open(self, rules: int, label: int, at_gap: bool) -> int:
        read = () if at_gap else (label,)
        candidates = tuple((index, self._outcome(index, read)) for index in bits_of(rules))
        decision = Decision(candidates, Replaced(read, len(read)), 0, read, False)
        return self._narrow(decision, self._first_live[label])

    def _row(self, number: int) -> list[int]:
        """Return what a decision becomes after each label."""
        decision = self.numbered[number]
        if not decision.candidates:
            return [number] * len(self._labels)
        following = self._chains.after_each_class(decision.live)
        if decision.read:
            return [
                self._narrow(self._reading(decision, label, following[group]), following[group])
                for label, group in enumerate(self._chains.class_of)
            ]
        narrowed = {live: self._narrow(decision, live) for live in dict.fromkeys(following)}
        return [narrowed[following[group]] for group in self._chains.class_of]

    def _reading(self, decision: Decision, label: int, live: int) -> Decision:
        read = (*decision.read, label)
        candidates = tuple(
            (index, outcome or self._outcome(index, read))
            for index, outcome in decision.candidates
            if self._is_live(index, live)
        )
        return decision._replace(candidates=candidates, read=read)

    def at_end(self, number: int) -> int:
        """Return what a decision becomes when the word ends."""
        decision = self.numbered[number]
        return self._narrow(decision, self._chains.after_edges(decision.live))

    def _given_output(self, number: int, holding: int) -> int:
        """Return a decision without the rules whose contexts on the output do not hold."""
        decision = self.numbered[number]
        candidates = tuple(c for c in decision.candidates if holding >> c[0] & 1)
        checked = decision._replace(candidates=candidates, output_checked=True)
        return self._narrow(checked, decision.live)

    def _narrow(self, decision: Decision, live: int) -> int:
        """Number the decision that keeps only the candidates that can still make a difference."""
        kept: list[_Contender] = []
        otherwise, rules = decision.otherwise, self._block.rules
        for index, outcome in decision.candidates:
            matched = live & self._ends[index] == self._ends[index]
            if outcome and matched and (decision.output_checked or not rules[index].written):
                otherwise = outcome
                break
            if self._is_live(index, live):
                kept.append((index, outcome))
        while kept and kept[-1][1] == otherwise:
            kept.pop()
        live &= sum({span for index, _ in kept for span in self._spans[index]})
        read = () if all(outcome for _, outcome in kept) else decision.read
        checked = decision.output_checked or not any(rules[index].written for index, _ in kept)
        return self._numbers.add(Decision(tuple(kept), otherwise, live, read, checked))

    def _is_live(self, index: int, live: int) -> bool:
        return all(live & span for span in self._spans[index])

    def _outcome(self, index: int, read: Labels) -> Replaced | None:
        output = self._block.rewrite(index, read)
        return None if output is None else Replaced(output, len(read))
