"""What linguists call exponents."""

from collections.abc import Iterator

from fstlearn.lexicon.inflection.operations import (
    MOVED,
    PLACES,
    SLOT_NAMES,
    Exponence,
    Operation,
    has_slots,
    is_reduplicant,
)
from fstlearn.lexicon.inflection.respelling import WHOLE_LEMMA, joined

_SPELLING = str.maketrans({**SLOT_NAMES, " ": "␣", MOVED: ""})
_MOVING = "the particle moves to the end"


def exponent_name(exponence: Exponence) -> str:
    """Name the affixes, infixes and copies of an exponence, but not its changes of the stem."""
    (start, prefix), inner, (ending, suffix) = exponence
    is_moved, prefix = bool(start) and MOVED in prefix, prefix.replace(MOVED, "")
    names = [operation_name(o) for o in inner if is_exponent(o)]
    affixes = [
        (
            _affix_kind(prefix, "prefix"),
            f"{legible(prefix)}-",
            prefix,
            start * (not is_moved),
            "{}-",
        ),
        (_affix_kind(suffix, "suffix"), f"-{legible(suffix)}", suffix, ending, "-{}"),
    ]
    if prefix and suffix and [kind for kind, *_ in affixes] == ["prefix", "suffix"]:
        lost = [edge.format(legible(old)) for *_, old, edge in affixes if old]
        instead = f" in place of {'…'.join(lost)}" * bool(lost)
        names.append(f"circumfix {legible(prefix)}-…-{legible(suffix)}{instead}")
    else:
        for kind, text, new, old, edge in affixes:
            if new:
                names.append(
                    f"{kind} {text}" + f" in place of {edge.format(legible(old))}" * bool(old)
                )
            elif old:
                names.append(f"loss of {edge.format(legible(old))}")
    return ", ".join(names + [_MOVING] * is_moved) or "no affix"


def named_steps(exponence: Exponence, lemma: str) -> Iterator[tuple[str, str]]:
    """Yield each part that changes a lemma, by name, with the form after it."""
    prefix, inner, suffix = exponence
    steps = [(operation_name(operation), Exponence(inner=(operation,))) for operation in inner]
    steps += [(exponent_name(one), one) for one in (Exponence(suffix=suffix), Exponence(prefix))]
    for name, step in steps:
        if (form := step.apply(lemma)) is not None and form != lemma:
            yield name, (lemma := form)


def operation_name(operation: Operation) -> str:
    """Say what an operation inside a stem does, and where."""
    old, new, place = (
        legible(operation.old),
        legible(operation.new),
        PLACES[operation.place][operation.from_end],
    )
    if not old:
        return f"{_affix_kind(operation.new, 'infix')} -{new}- {place}"
    is_swap = len(operation.old) == 2 and operation.old == operation.new[::-1]
    return f"{'metathesis ' * is_swap}{old} → {new or '∅'} {place}"


def _affix_kind(affix: str, plain: str) -> str:
    if WHOLE_LEMMA in affix:
        return "total reduplication"
    return "reduplication" if is_reduplicant(affix) else plain


def is_exponent(operation: Operation) -> bool:
    """Say whether an operation inside a stem is an infix or a metathesis, not an alternation."""
    return (not operation.old and len(operation.new) > 1) or has_slots(operation.old)


def legible(text: str) -> str:
    """Return an affix with its slots and spaces to be seen."""
    return joined(text.translate(_SPELLING))
