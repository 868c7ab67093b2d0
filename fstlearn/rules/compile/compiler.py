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

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.transducer import (
    ARCS_WORTH_COMPOSING,
    Transducer,
    compose_all,
    determinized,
    merge_states,
    without_guesses,
)
from fstlearn.rules.compile.bimachine import with_tolls_as_weights
from fstlearn.rules.compile.grounding import GroundBlock
from fstlearn.rules.compile.syllabifying import block_machine
from fstlearn.rules.compile.waiting import waiting_machine
from fstlearn.rules.pattern import Element
from fstlearn.rules.rule import Block
from fstlearn.rules.stage import Stage
from fstlearn.rules.system import RuleSystem
from fstlearn.segments import Alphabet


def compile_blocks(
    system: RuleSystem, inputs: Alphabet, outputs: Alphabet, max_arcs: int | None = None
) -> list[Transducer]:
    """Return a machine for each block: the first reads `inputs`, and the last writes `outputs`.

    Raises BudgetError if a block is too large for either kind of machine: past `max_arcs` before
    it is minimized, or by default past the stated limits.
    """
    worth = ARCS_WORTH_COMPOSING if len(system.stages) > 1 else limits.DETERMINISTIC_BLOCK_ARCS
    return list(_machines(system, inputs, outputs, min(worth, max_arcs or worth), max_arcs))


def compile_stage(stage: Stage) -> Transducer:
    """Return the machine of one stage, over its own segments, or raise a BudgetError."""
    return _machine(stage, set(stage.reads), limits.DETERMINISTIC_BLOCK_ARCS, None)


def compose_bimachines(system: RuleSystem, inputs: Alphabet, outputs: Alphabet) -> Transducer:
    """Return the one machine of all the blocks, or raise a BudgetError."""
    machines = _machines(system, inputs, outputs, 0)
    return determinized(compose_all(machines, have_guesses=system.suprasegmentals is not None))


def _machines(
    system: RuleSystem, inputs: Alphabet, outputs: Alphabet, worth: int, max_arcs: int | None = None
) -> Iterator[Transducer]:
    """A block is deterministic if that takes at most `worth` arcs, or nothing else will do."""
    # The machine of the last stage waits to learn which alphabet it writes.
    last: Transducer | None = None
    waiting_reads = inputs
    for stage in system.stages:
        reads = replace(outputs, symbols=stage.reads) if last else inputs
        read = set(stage.reads).intersection(reads)
        if last and system.suprasegmentals:
            # Most vowels at most levels never get this far, and nor need any sign.
            read.intersection_update(
                last.outputs.decode(filter(None, {*Arcs.from_fst(last.fst).olabel.tolist()}))
            )
        if stage.is_literal and not _may_apply(stage, read):
            continue
        if last:
            yield last.over(waiting_reads, reads)
        last, waiting_reads = _machine(stage, read, worth, max_arcs), reads
    if last:
        yield last.over(waiting_reads, outputs)


def _may_apply(stage: Stage, read: set[str]) -> bool:
    def can_match(element: Element) -> bool:
        segments = element.segments
        return bool(element.repeat or segments.edge or stage.members(segments, {}) & read)

    patterns = (
        [r.target, *(s for c in r.contexts for s in (c.left, c.right))] for r in stage.block.rules
    )
    return any(all(can_match(e) for side in sides for e in side.elements) for sides in patterns)


def _machine(stage: Stage, read: set[str], worth: int, max_arcs: int | None) -> Transducer:
    try:
        return _deterministic(stage, read, worth) or _nondeterministic(stage, read, max_arcs)
    except BudgetError:
        most = max_arcs or limits.DETERMINISTIC_BLOCK_ARCS
        if worth >= most or not (larger := _deterministic(stage, read, most)):
            raise
        return larger


def _deterministic(stage: Stage, read: set[str], max_arcs: int) -> Transducer | None:
    """There is no bound on the signs between a target and its context, or on a syllable."""
    symbols = Alphabet(stage.after.segments)
    labels = [label for symbol, label in symbols.labels.items() if symbol in read]
    is_bounded = not stage.syllable_features and stage.signs.isdisjoint(read)
    for right_to_left in _bounded_directions(stage.block) if max_arcs and is_bounded else ():
        with suppress(BudgetError):
            machine = waiting_machine(GroundBlock(stage, right_to_left), labels, max_arcs)
            return Transducer(machine.minimize(), symbols, symbols, right_to_left)
    return None


def _nondeterministic(stage: Stage, read: set[str], max_arcs: int | None) -> Transducer:
    symbols, block = Alphabet(stage.after.segments), GroundBlock(stage, stage.block.right_to_left)
    plain = map(symbols.labels.__getitem__, block.stage.plain(block.labels.symbols))
    fst = block_machine(block, read, max_arcs).relabel_pairs(opairs=list(enumerate([0, *plain])))
    merged = (without_guesses if stage.syllable_features else merge_states)(fst)
    return Transducer(with_tolls_as_weights(merged), symbols, symbols)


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
