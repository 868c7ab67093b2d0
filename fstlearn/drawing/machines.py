"""Machines as DOT text, with parallel arcs merged and labelled by natural class."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.drawing.arc_labels import OTHER, SAME, ArcLabels, shown, spell, with_held, with_weight
from fstlearn.drawing.diagram import Diagram, Variable, diagram_of, with_fallbacks
from fstlearn.drawing.graphviz import quote_dot
from fstlearn.drawing.variables import merge_holding_states
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.transducer import Transducer
from fstlearn.segments import Alphabet, FeatureTable, features_for

StateNames = Sequence[str] | Mapping[int, str]

# A machine this small is plainer without variables, or without failure arcs.
_FEW_STATES = 5
_FEW_CROSSINGS = 12
_LABEL_WIDTH = 44
_STYLE = """rankdir=LR; nodesep=0.4; ranksep=0.45; pad=0.15;
graph [fontname="Helvetica", fontsize=10, fontcolor="#555555"];
node [fontname="Helvetica", fontsize=12, shape=circle, margin=0.04, width=0.45];
edge [fontname="Helvetica", fontsize=11, arrowsize=0.7, color="#555555"];
start [shape=none, label="", width=0.01];"""


def draw_transducer(
    transducer: Transducer, features: FeatureTable | None, state_names: StateNames | None = None
) -> str:
    """Return the DOT text of a transducer's minimal machine, or of itself if it has none."""
    _, minimal, right_to_left = transducer.classification
    return draw_machine(
        transducer.fst if minimal is None else minimal,
        transducer.inputs,
        transducer.outputs,
        features=features,
        state_names=state_names,
        right_to_left=right_to_left,
    )


def draw_machine(
    machine: Subsequential | pynini.Fst,
    input_alphabet: Alphabet | None = None,
    output_alphabet: Alphabet | None = None,
    *,
    features: FeatureTable | None = None,
    state_names: StateNames | None = None,
    right_to_left: bool = False,
) -> str:
    """Return the DOT text of a machine. Without alphabets, an FST's symbol tables serve.

    A subsequential machine is drawn with variables and failure arcs, unless its states have names.
    """
    if isinstance(machine, Subsequential):
        arcs, tables = machine.arcs, (None, None)
    else:
        arcs, tables = Arcs.from_fst(machine), (machine.input_symbols(), machine.output_symbols())
    if arcs.num_arcs > limits.DRAWN_ARCS:
        raise _too_large(f"{arcs.num_arcs:,} arcs", f"{limits.DRAWN_ARCS:,}")
    inputs, outputs = _names(input_alphabet, tables[0]), _names(output_alphabet, tables[1])
    table = features_for([*inputs.values(), *outputs.values()], features)
    diagram = diagram_of(machine if isinstance(machine, Subsequential) else arcs, inputs, outputs)
    if isinstance(machine, Subsequential) and not state_names:
        diagram = _simplified(diagram, table)
    _check_size(diagram)
    names = state_names if isinstance(state_names, Mapping) else dict(enumerate(state_names or ()))
    edges = list(_edges(diagram, ArcLabels(table, inputs.values())))
    key = _key(diagram, any(SAME in edge for edge in edges), right_to_left)
    lines = [_STYLE, f"label={quote_dot(key)};", *_nodes(diagram, names), *edges]
    return "digraph {\n" + "\n".join(lines) + "\n}\n"


def _simplified(diagram: Diagram, table: FeatureTable) -> Diagram:
    if len(diagram.states) > _FEW_STATES:
        diagram = merge_holding_states(diagram, table)
    return with_fallbacks(diagram) if diagram.crossings > _FEW_CROSSINGS else diagram


def _check_size(diagram: Diagram) -> None:
    count = len(diagram.states)
    if count > limits.DRAWN_STATES:
        raise _too_large(f"{count:,} states", str(limits.DRAWN_STATES))
    if diagram.crossings > (allowed := count + limits.DRAWN_TANGLE // max(count, 1)):
        size = f"{count} states and {diagram.crossings:,} merged arcs"
        raise _too_large(size, f"{allowed} arcs for so many states")


def _too_large(size: str, limit: str) -> BudgetError:
    return BudgetError(
        f"A machine of {size} is too large to draw: the limit is {limit}."
        " Draw one rule at a time, or use fewer segments."
    )


def _names(alphabet: Alphabet | None, table: pynini.SymbolTableView | None) -> dict[int, str]:
    if alphabet is not None:
        return dict(enumerate(alphabet.symbols, 1))
    if table is None:
        raise FstlearnError(
            "The machine has no symbol tables. Attach them, or draw Grammar.from_fst(machine)."
        )
    return {label: symbol for label, symbol in table if label}


def _nodes(diagram: Diagram, names: Mapping[int, str]) -> Iterator[str]:
    for number, (_, tail, weight, variables, _) in enumerate(diagram.states):
        held = [shown(Variable(index + 1)) for index in range(variables)]
        name = with_held(names.get(number, str(number)), held)
        label = with_weight(f"{name} : {spell(tail)}" if tail else name, weight)
        shape = ", shape=ellipse" * (len(label) > 6) + ", peripheries=2" * (tail is not None)
        yield f"{number} [label={quote_dot(label)}{shape}];"
    if diagram.states and diagram.start >= 0:
        initial = spell(diagram.initial) if diagram.initial else ""
        yield f"start -> {diagram.start} [label={quote_dot(initial)}];"


def _edges(diagram: Diagram, labels: ArcLabels) -> Iterator[str]:
    for source, state in enumerate(diagram.states):
        for target, lines in labels.of_state(state.moves).items():
            text = "\n".join(_wrapped(line) for line in lines)
            yield f"{source} -> {target} [label={quote_dot(text)}];"
        if state.fallback is not None:
            text = f"{OTHER} : {spell(state.fallback)}" if state.fallback else ""
            yield f"{source} -> {diagram.start} [label={quote_dot(text)}, style=dashed];"


def _wrapped(line: str) -> str:
    return textwrap.fill(line, _LABEL_WIDTH, break_long_words=False, break_on_hyphens=False)


def _key(diagram: Diagram, has_copies: bool, right_to_left: bool) -> str:
    """Explain those conventions that the picture uses."""
    states = diagram.states
    notes = {
        "reads and writes from right to left": right_to_left,
        f"{SAME} is the segment just read": has_copies,
        "⟨ ⟩ is what is held back": any(state.variables for state in states),
        "state : what is written if the word ends": any(state.tail for state in states),
        "\ndashed: on any other segment, go back and read it there": any(
            state.fallback is not None for state in states
        ),
    }
    return "\n" + "      ".join(note for note, is_used in notes.items() if is_used)
