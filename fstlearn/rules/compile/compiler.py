"""Rules as machines, exact for words of every length.

A block whose rules look a bounded distance ahead, in one direction or the other, goes straight to a
minimal subsequential machine (waiting.py). Any other block becomes a nondeterministic
one (bimachine.py). `cdrewrite` has no parallel rules, conjoined contexts or tiers, so it cannot
take the place of either; the tests compare with it wherever it can say the same.

Ordered blocks are a machine each. Deterministic machines remember each segment that waits, so their
product can be huge. Bimachines stay small when composed, and the result is determinized only once.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.machines.transducer import (
    ARCS_WORTH_COMPOSING,
    Transducer,
    compose_all,
    determinized,
    merge_states,
)
from fstlearn.rules.compile.bimachine import bimachine
from fstlearn.rules.compile.grounding import GroundBlock
from fstlearn.rules.compile.waiting import waiting_machine
from fstlearn.rules.rule import Block
from fstlearn.rules.stage import Stage
from fstlearn.rules.system import RuleSystem
from fstlearn.segments import Alphabet


def compile_blocks(system: RuleSystem, inputs: Alphabet, outputs: Alphabet) -> list[Transducer]:
    """Return a machine for each block: the first reads `inputs`, and the last writes `outputs`.

    Raises BudgetError if a block is too large for either kind of machine.
    """
    worth = ARCS_WORTH_COMPOSING if len(system.stages) > 1 else limits.DETERMINISTIC_BLOCK_ARCS
    return list(_machines(system, inputs, outputs, worth))


def compose_bimachines(system: RuleSystem, inputs: Alphabet, outputs: Alphabet) -> Transducer:
    """Return the one machine of all the blocks, or raise a BudgetError."""
    return determinized(compose_all(_machines(system, inputs, outputs, 0)))


def _machines(
    system: RuleSystem, inputs: Alphabet, outputs: Alphabet, worth: int
) -> Iterator[Transducer]:
    """A block is deterministic if that takes at most `worth` arcs, or nothing else will do."""
    between = [replace(outputs, symbols=stage.reads) for stage in system.stages[1:]]
    for stage, sides in zip(system.stages, pairwise([inputs, *between, outputs]), strict=True):
        symbols, read = Alphabet(stage.after.segments), set(stage.reads).intersection(sides[0])
        labels = [label for symbol, label in symbols.labels.items() if symbol in read]
        try:
            machine = _deterministic(stage, labels, worth) or _nondeterministic(stage, labels)
        except BudgetError:
            most = limits.DETERMINISTIC_BLOCK_ARCS
            if worth >= most or not (larger := _deterministic(stage, labels, most)):
                raise
            machine = larger
        yield machine.over(*sides)


def _deterministic(stage: Stage, labels: list[int], max_arcs: int) -> Transducer | None:
    symbols = Alphabet(stage.after.segments)
    for right_to_left in _bounded_directions(stage.block) if max_arcs else ():
        with suppress(BudgetError):
            machine = waiting_machine(GroundBlock(stage, right_to_left), labels, max_arcs)
            return Transducer(machine.minimize(), symbols, symbols, right_to_left)
    return None


def _nondeterministic(stage: Stage, labels: list[int]) -> Transducer:
    symbols, right_to_left = Alphabet(stage.after.segments), stage.block.right_to_left
    fst = bimachine(GroundBlock(stage, right_to_left), labels)
    return Transducer(merge_states(pynini.reverse(fst) if right_to_left else fst), symbols, symbols)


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
