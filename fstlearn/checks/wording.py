"""Turning what the searches find into witnesses, and into sentences for a linguist."""

from dataclasses import replace

from fstlearn.checks.difference import find_difference
from fstlearn.checks.locality import Confusion
from fstlearn.checks.subject import Subject, quoted
from fstlearn.checks.verdict import Contexts, Divergence
from fstlearn.machines.decide.realtime import RealTime
from fstlearn.machines.decide.twins import Drift
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels

_SHOWN_REPEATS = 3


def divergence(subject: Subject, drift: Drift, right_to_left: bool) -> tuple[str, Divergence]:
    """Return the reason that a function is not subsequential, and the witness."""
    parts = (drift.prefix, drift.loop, *drift.endings)
    shared, loop, first, second = (subject.input(part, right_to_left) for part in parts)
    witness = Divergence(shared, loop, (first, second), right_to_left, subject.separator)
    step = -1 if right_to_left else 1
    words = ((drift.prefix + drift.loop * _SHOWN_REPEATS + end)[::step] for end in drift.endings)
    examples = (f"{quoted(subject.input(w))} → {quoted(subject.output_of(w))}" for w in words)
    reason = (
        f"{' but '.join(examples)}. With each further {quoted(loop)}, more of the output must wait"
        f" for the {'beginning' if right_to_left else 'end'} of the word."
    )
    return reason, witness


def contexts(
    subject: Subject,
    machine: Subsequential,
    confusion: Confusion,
    on_output: bool,
    right_to_left: bool,
) -> Contexts:
    """Complete two contexts with a shortest continuation that tells them apart."""
    words = confusion.first, confusion.second
    written, states = zip(*(machine.run(word) or ((), 0) for word in words), strict=True)
    continuation = _continuation(machine, states, subject.budget)
    wholes = [machine.apply(word + continuation) for word in words]
    tails = [
        None if whole is None else subject.output(whole[len(before) :], right_to_left)
        for before, whole in zip(written, wholes, strict=True)
    ]
    first, second, *inputs = (
        subject.input(word + more, right_to_left) for more in ((), continuation) for word in words
    )
    return Contexts(
        contexts=(first, second),
        shared=(subject.output if on_output else subject.input)(confusion.shared, right_to_left),
        continuation=subject.input(continuation, right_to_left),
        inputs=(inputs[0], inputs[1]),
        tails=(tails[0], tails[1]),
        right_to_left=right_to_left,
    )


def _continuation(machine: Subsequential, states: tuple[int, ...], budget: int) -> Labels:
    one, other = states
    if machine.finals.get(one) != machine.finals.get(other):
        return ()
    # Most states differ on a word of one symbol, which takes no search to find.
    for label in sorted({*machine.moves(one), *machine.moves(other)}):
        if machine.tail(one, (label,)) != machine.tail(other, (label,)):
            return (label,)
    whole = RealTime.from_subsequential(machine)
    first, second = (replace(whole, arcs=replace(whole.arcs, start=state)) for state in states)
    return find_difference(first, second, budget, "Telling two contexts apart") or ()


def told_apart(witness: Contexts, likeness: str) -> str:
    """Say how two contexts are alike, and what tells them apart."""
    first, second = map(quoted, witness.contexts)
    edge = "the beginning of the word" if witness.right_to_left else "the end of the word"
    continuation = quoted(witness.continuation) if witness.continuation else edge
    side = "before" if witness.right_to_left else "after"
    one, other = map(quoted, witness.tails)
    return (
        f"{first} and {second} {likeness}, but {continuation} gives {one} {side} the first"
        f" and {other} {side} the second."
    )


def ending_alike(witness: Contexts, on_output: bool) -> str:
    """Say how two contexts, or their outputs, end."""
    if not witness.shared:
        return "look alike when no context is seen"
    verb = "begin with" if witness.right_to_left else "end in"
    return f"{'have outputs that' if on_output else 'both'} {verb} {quoted(witness.shared)}"
