"""A machine as text, for a grammar that has no rules to print."""

from fstlearn.grammar.cascade import Cascade
from fstlearn.segments import FeatureTable, describe, features_for, quote
from fstlearn.segments.packed import Labels

_MAX_LISTED_STATES = 60

_KINDS = {
    "subsequential": "A subsequential function",
    "function": "A function that is not subsequential",
    "relation": "A relation",
    "weighted": "A weighted relation",
    "undecided": "A machine too large to classify",
}


def summarize(cascade: Cascade) -> str:
    """Say in a line what kind of machine a cascade is, and how large, without long composing."""
    if cascade.quickly_composed is None:
        name = f"A cascade of {len(cascade.machines):,} machines"
        states = sum(machine.num_states for machine in cascade.machines)
    else:
        kind, _, right_to_left = cascade.classification
        name, states = _KINDS[kind] + ", read right to left" * right_to_left, cascade.num_states
    counts = {"state": states, "symbol": len(cascade.inputs)}
    size = ", ".join(f"{count:,} {noun}" + "s" * (count != 1) for noun, count in counts.items())
    return f"{name}: {size}"


def list_transitions(cascade: Cascade, features: FeatureTable | None) -> str:
    """List what each state does, with the segments that behave alike as one class."""
    machine, lines = cascade.classification.machine, [summarize(cascade)]
    if machine is None:
        return lines[0]
    if machine.num_states > _MAX_LISTED_STATES:
        return f"{lines[0]}\nToo many states to list. Export it as AT&T text to see every arc."
    symbols = cascade.inputs.symbols
    table = features_for(symbols, features).restrict(symbols)

    def spelt(labels: Labels) -> list[str]:
        return [quote(symbol) for symbol in cascade.outputs.decode(labels)]

    # An output that ends in the segment just read is listed by what comes before that copy.
    groups: list[dict[tuple[str, int], list[str]]] = [{} for _ in range(machine.num_states)]
    for source, label, output, target in machine.transitions():
        symbol, written = symbols[label - 1], spelt(output)
        if written[-1:] == [quote(symbol)]:
            written[-1] = "itself"
        groups[source].setdefault((" ".join(written) or "∅", target), []).append(symbol)
    if machine.initial:
        lines.append(f"start: write {' '.join(spelt(machine.initial))}")
    for state, moves in enumerate(groups):
        lines.append(f"state {state}")
        for (written_text, target), members in moves.items():
            lines.append(f"  {describe(table, members)} -> {written_text}, to {target}")
        if state not in machine.finals:
            lines.append("  a word cannot end here")
        elif machine.finals[state]:
            lines.append(f"  # -> {' '.join(spelt(machine.finals[state]))}")
    return "\n".join(lines)


def transition_facts(cascade: Cascade) -> dict[str, object]:
    """Return the states in JSON's types. Only a subsequential function has any to list."""
    kind, machine, right_to_left = cascade.classification
    facts: dict[str, object] = {"kind": kind, "right_to_left": right_to_left}
    if machine is None:
        return facts
    inputs, spelt = cascade.inputs.symbols, cascade.outputs.decode
    return facts | {
        "start": machine.arcs.start,
        "initial_output": spelt(machine.initial),
        "transitions": [
            {"from": source, "input": inputs[label - 1], "output": spelt(output), "to": target}
            for source, label, output, target in machine.transitions()
        ],
        "final_outputs": {state: spelt(output) for state, output in machine.finals.items()},
    }
