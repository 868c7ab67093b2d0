"""Rules as machines, exact for words of every length.

A block whose rules look a bounded distance ahead, in one direction or the other, goes straight to a
minimal subsequential machine (waiting.py). Any other block becomes a nondeterministic
one (bimachine.py). `cdrewrite` has no parallel rules, conjoined contexts or tiers, so it cannot
take the place of either; the tests compare with it wherever it can say the same.

Ordered blocks are composed by pynini. Deterministic machines remember each segment that waits, so
their product can be huge. When it is, the bimachines are composed instead: these stay
small, and the result is determinized only once, if it can be.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.machines.bisimulation import merge_bisimilar_states
from fstlearn.machines.decide.classification import classify
from fstlearn.machines.subsequential import Subsequential
from fstlearn.rules.compile.bimachine import bimachine
from fstlearn.rules.compile.grounding import GroundBlock
from fstlearn.rules.compile.waiting import waiting_machine
from fstlearn.rules.rule import Block
from fstlearn.rules.stage import Stage
from fstlearn.rules.system import RuleSystem

# Deterministic machines with more arcs than this are slower to compose than bimachines.
_ARCS_WORTH_COMPOSING = 100_000
# A machine that takes longer than this to classify is kept as it is, which is just as exact.
_BUDGET_FOR_A_TRY = limits.DECISION_STEPS // 25


class Compiled(NamedTuple):
    """A machine in which label i + 1 is symbols[i]: the table's segments, then any new ones.

    Only a Subsequential machine can be right to left. It then reads and writes words backwards.
    """

    machine: Subsequential | pynini.Fst
    right_to_left: bool
    symbols: tuple[str, ...]

    def to_fst(self) -> pynini.Fst:
        """Return an ordinary machine, which reads from the left."""
        if not isinstance(self.machine, Subsequential):
            return self.machine
        fst = self.machine.to_fst()
        return pynini.reverse(fst) if self.right_to_left else fst


def compile_rules(
    system: RuleSystem,
    inputs: Sequence[str] | None = None,
    max_arcs: int = limits.DETERMINISTIC_BLOCK_ARCS,
) -> Compiled:
    """Return the machine of ordered rules, which reads `inputs`, or else the whole table.

    A block whose deterministic machine would pass `max_arcs` gets a bimachine instead. If
    that is too large as well, BudgetError is raised.
    """
    stages = system.stages or (Stage(Block(()), system.features),)
    alphabets = [stage.before.segments for stage in stages]
    alphabets[0] = alphabets[0] if inputs is None else tuple(inputs)
    labels = list(map(_labels, stages, alphabets))
    if len(stages) == 1:
        return _deterministic(stages[0], labels[0], max_arcs) or _nondeterministic(
            stages[0], labels[0]
        )
    return _compose_deterministic(stages, labels) or _compose_bimachines(stages, labels, max_arcs)


def _labels(stage: Stage, inputs: Sequence[str]) -> list[int]:
    wanted = set(inputs)
    return [label for label, symbol in enumerate(stage.after.segments, 1) if symbol in wanted]


def _deterministic(stage: Stage, labels: list[int], max_arcs: int) -> Compiled | None:
    for right_to_left in _bounded_directions(stage.block):
        with suppress(BudgetError):
            machine = waiting_machine(GroundBlock(stage, right_to_left), labels, max_arcs)
            return Compiled(machine.minimize(), right_to_left, stage.after.segments)
    return None


def _nondeterministic(stage: Stage, labels: list[int]) -> Compiled:
    right_to_left = stage.block.right_to_left
    fst = bimachine(GroundBlock(stage, right_to_left), labels)
    fst = _smaller(pynini.reverse(fst) if right_to_left else fst)
    return Compiled(fst, False, stage.after.segments)


def _bounded_directions(block: Block) -> Iterator[bool]:
    """Yield each direction in which a deterministic machine can apply the block, its own first."""
    if any(rule.optional for rule in block.rules):
        return
    stated = [context for rule in block.rules for context in rule.contexts]
    contexts = [context.mirrored() for context in stated] if block.right_to_left else stated
    if all(context.is_bounded_on_right for context in contexts):
        yield block.right_to_left
    # The direction makes a difference only by what has been written, or where targets overlap.
    if (
        all(len(rule.target) <= 1 for rule in block.rules)
        and not any(context.on_output and context.left for context in contexts)
        and all(context.mirrored().is_bounded_on_right for context in contexts)
    ):
        yield not block.right_to_left


def _compose_deterministic(stages: Sequence[Stage], labels: list[list[int]]) -> Compiled | None:
    """Compose and minimize block by block, as long as the machines stay small and deterministic."""
    so_far = _deterministic(stages[0], labels[0], _ARCS_WORTH_COMPOSING)
    for stage, inputs in zip(stages[1:], labels[1:], strict=True):
        if so_far is None or so_far.machine.arcs.num_arcs > _ARCS_WORTH_COMPOSING:
            return None
        following = _deterministic(stage, inputs, _ARCS_WORTH_COMPOSING)
        if following is None:
            return None
        if so_far.machine.arcs.num_arcs * following.machine.num_states > limits.COMPOSED_RULE_ARCS:
            return None
        fst = pynini.compose(so_far.to_fst(), following.to_fst().arcsort())
        so_far = _determinized(fst, following.symbols)
    return so_far


def _compose_bimachines(
    stages: Sequence[Stage], labels: list[list[int]], max_arcs: int
) -> Compiled:
    fst = None
    for stage, inputs in zip(stages, labels, strict=True):
        try:
            following = _nondeterministic(stage, inputs).to_fst()
        except BudgetError:
            if (compiled := _deterministic(stage, inputs, max_arcs)) is None:
                raise
            following = compiled.to_fst()
        fst = following if fst is None else _smaller(_product(fst, following))
    symbols = stages[-1].after.segments
    return _determinized(fst, symbols) or Compiled(fst, False, symbols)


def _determinized(fst: pynini.Fst, symbols: tuple[str, ...]) -> Compiled | None:
    found = classify(fst, _BUDGET_FOR_A_TRY)
    return None if found.machine is None else Compiled(found.machine, found.right_to_left, symbols)


def _product(first: pynini.Fst, second: pynini.Fst) -> pynini.Fst:
    fst = pynini.compose(first, second.arcsort())
    if sum(map(fst.num_arcs, fst.states())) > limits.COMPOSED_RULE_ARCS:
        raise BudgetError(
            f"Together the rules need a machine of more than {limits.COMPOSED_RULE_ARCS:,} arcs."
            " Declare fewer segments, or shorten the contexts."
        )
    return fst


def _smaller(fst: pynini.Fst) -> pynini.Fst:
    """Merge states as in an acceptor of label pairs, which is safe for any machine."""
    mapper = pynini.EncodeMapper(fst.arc_type(), encode_labels=True)
    return merge_bisimilar_states(fst.rmepsilon().encode(mapper)).decode(mapper)
