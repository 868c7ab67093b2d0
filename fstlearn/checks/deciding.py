"""One function for each verdict. Each may raise a BudgetError."""

import math
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from fstlearn.base.errors import BudgetError
from fstlearn.checks import wording
from fstlearn.checks.beginnings import Refutation, search_beginning, silent_move, tierless_symbol
from fstlearn.checks.difference import find_missing_input
from fstlearn.checks.idempotence import find_unstable_input
from fstlearn.checks.locality import Confusion, Tape
from fstlearn.checks.loops import find_backward_drift
from fstlearn.checks.subject import Subject, quoted
from fstlearn.checks.tiers import find_tier
from fstlearn.checks.verdict import Verdict
from fstlearn.checks.windows import writes_by_window
from fstlearn.machines.budget import finish
from fstlearn.machines.decide.classification import QUICK_SHARE
from fstlearn.machines.decide.twins import Drift
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.alphabet import OTHER

FUNCTIONAL = "No input has two outputs."

_SHORT_CUT_SHARE = 0.3
# ISL has no way round a large canonical machine, which rules that look far ahead often have.
_ISL_SHARE = 3
_SHOWN_SYMBOLS = 3
_MAX_SHOWN_TIER = 40


def functional(claim: str, subject: Subject) -> Verdict:
    """Decide whether no input has two outputs."""
    if (word := subject.ambiguous_input) is None:
        return Verdict(claim, True, FUNCTIONAL)
    witness, outputs = subject.input(word), tuple(map(subject.output, subject.run(word)))
    reason = f"{quoted(witness)} gives both {quoted(outputs[0])} and {quoted(outputs[1])}."
    return Verdict(claim, False, reason, witness, outputs)


def subsequential(claim: str, subject: Subject, right_to_left: bool) -> Verdict:
    """Decide whether a function can be computed in one deterministic pass."""
    if (drift := _drift(subject, right_to_left)) is None:
        return Verdict(claim, True, "One pass with bounded lookahead computes it.")
    return Verdict(claim, False, *wording.divergence(subject, drift, right_to_left))


def _drift(subject: Subject, right_to_left: bool) -> Drift | None:
    reading, opposite = subject.reading(right_to_left), subject.reading(not right_to_left)
    with suppress(BudgetError):
        return reading.drift(QUICK_SHARE)
    # Read from its other end, a large deterministic machine has a huge square.
    with suppress(BudgetError):
        if opposite.drift(QUICK_SHARE) is None:
            machine = opposite.machine(_SHORT_CUT_SHARE)
            if drift := find_backward_drift(machine):
                return drift
            # What depends on a window of the input can be computed from either end.
            allowance = int(_SHORT_CUT_SHARE * subject.budget)
            if writes_by_window(opposite.real_time, allowance):
                return None
            if Tape(machine, False, allowance).window().k is not None:
                return None
    return reading.drift()


def strictly_local(
    claim: str, subject: Subject, on_output: bool, right_to_left: bool, at_most: int | None
) -> Verdict:
    """Find the least k of a subsequential function, and whether it is within any bound."""
    if not on_output:
        right_to_left = _build_from_either_end(subject)
    elif refuted := _refuted_early(subject, right_to_left, silent_move):
        return _same_output(claim, subject, *refuted, right_to_left)
    machine = subject.reading(right_to_left).machine()
    tape = Tape(machine, on_output, subject.budget)
    if tape.same_output is not None:
        return _same_output(claim, subject, machine, tape.same_output, right_to_left)
    k, loop, shared = tape.window()
    if k is None:
        shared = loop * math.ceil(max(_SHOWN_SYMBOLS, (at_most or 0) - 1) / len(loop)) + shared
    elif k <= (at_most or k):
        return Verdict(claim, True, f"The least k is {k}.", k=k)
    witness = wording.contexts(subject, machine, tape.confusion(shared), on_output, right_to_left)
    reason = wording.told_apart(witness, wording.ending_alike(witness, on_output))
    if k is not None:
        return Verdict(claim, False, f"The least k is {k}: {reason}", witness, k=k)
    repeated = quoted((subject.output if on_output else subject.input)(loop, right_to_left))
    reason = f"Not for any k: {reason} Repeating {repeated} defeats any longer window."
    return Verdict(claim, False, reason, witness)


def _build_from_either_end(subject: Subject) -> bool:
    """Build a canonical machine for ISL, and say whether it is the one from right to left.

    From either end, k-ISL says that for any x of k - 1 symbols the output of uxw is a part that
    depends only on ux and then a part that depends only on xw.
    """
    if (right_to_left := subject.smaller_direction(QUICK_SHARE, _SHORT_CUT_SHARE)) is not None:
        return right_to_left
    subject.forwards.machine(_ISL_SHARE)
    return False


def _refuted_early(
    subject: Subject, right_to_left: bool, refutation: Refutation
) -> tuple[Subsequential, Confusion] | None:
    """Look for a witness near the start of a canonical machine that is slow to build whole."""
    reading = subject.reading(right_to_left)
    with suppress(BudgetError):
        reading.machine(QUICK_SHARE)
        return None
    with suppress(BudgetError):
        allowance = int(_SHORT_CUT_SHARE * subject.budget)
        return finish(allowance, "Looking", search_beginning, reading.real_time, refutation)
    return None


def _same_output(
    claim: str, subject: Subject, machine: Subsequential, confusion: Confusion, right_to_left: bool
) -> Verdict:
    witness = wording.contexts(subject, machine, confusion, True, right_to_left)
    reason = wording.told_apart(witness, f"have the same output so far, {quoted(witness.shared)}")
    return Verdict(claim, False, f"Not for any k: {reason}", witness)


def tier_local(
    claim: str, subject: Subject, on_output: bool, right_to_left: bool, stand_ins: Collection[str]
) -> Verdict:
    """Find a tier on which a subsequential function is strictly 2-local."""
    refuted = _refuted_early(subject, right_to_left, silent_move if on_output else tierless_symbol)
    if refuted is None:
        machine = subject.reading(right_to_left).machine()
        labels, confusion = find_tier(machine, on_output)
        if confusion is None:
            symbols = (subject.outputs if on_output else subject.inputs).decode(sorted(labels))
            tier = tuple(dict.fromkeys(OTHER if s in stand_ins else s for s in symbols))
            shown = (
                f"{{{', '.join(tier)}}}"
                if len(tier) <= _MAX_SHOWN_TIER
                else f"{len(tier):,} symbols"
            )
            return Verdict(claim, True, f"The tier is {shown}.", k=2, tier=tier)
        refuted = machine, confusion
    witness = wording.contexts(subject, *refuted, on_output, right_to_left)
    likeness = f"look the same on every {'output' if on_output else 'input'} tier that could work"
    return Verdict(claim, False, wording.told_apart(witness, likeness), witness)


def total(claim: str, subject: Subject) -> Verdict:
    """Decide whether every word over the input alphabet has an output."""
    labels = np.arange(1, len(subject.inputs) + 1)
    if (word := find_missing_input(subject.forwards.real_time, labels, subject.budget)) is None:
        return Verdict(claim, True, "Every word over the alphabet has an output.")
    witness = subject.input(word)
    return Verdict(claim, False, f"{quoted(witness)} has no output.", witness, (None,))


def idempotent(claim: str, subject: Subject) -> Verdict:
    """Decide whether a function leaves its outputs alone."""
    if (word := find_unstable_input(subject)) is None:
        return Verdict(claim, True, "Applying it a second time changes nothing.")
    (output,) = subject.run(word)
    again = next(map(subject.output, subject.run_again(output)), None)
    witness, outputs = subject.input(word), (subject.output(output), again)
    reason = f"{quoted(witness)} gives {quoted(outputs[0])}, which gives {quoted(outputs[1])}."
    return Verdict(claim, False, reason, witness, outputs)
