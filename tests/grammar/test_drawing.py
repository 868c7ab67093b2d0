"""Pictures, read back from their SVG."""

import random
import sys
from xml.etree import ElementTree

import pynini
import pytest

import fstlearn as fl
from fstlearn.drawing.diagram import Variable, diagram_of, with_fallbacks
from fstlearn.drawing.machines import draw_machine
from fstlearn.drawing.variables import merge_holding_states
from fstlearn.grammar.drawing import draw
from fstlearn.rules import parse_class

SVG = "{http://www.w3.org/2000/svg}"


def labels(svg):
    """Return the lines of text on each node and edge."""
    groups = ElementTree.fromstring(svg).iter(f"{SVG}g")
    return {
        group.findtext(f"{SVG}title"): {text.text for text in group.iter(f"{SVG}text")}
        for group in groups
        if group.get("class") in ("node", "edge")
    }


def test_flapping_reads_like_the_figure_in_a_paper(grammars):
    table = fl.read_features(grammars / "english_rules" / "features.tsv")
    found = labels(draw(fl.parse_rules("t -> ɾ / [+stress] ɹ* _ [-stress]", table)))
    assert found["0->1"] == {"[+stress]"}
    assert found["1->1"] == {"{[+stress], ɹ}"}
    assert found["1->2"] == {"t : λ"}
    assert found["2->0"] == {"[-stress] : ɾ □", "[-syl] : t □"}
    assert found["2"] == {"2 : t"}


def test_segments_that_change_alike_share_a_line():
    grammar = fl.parse_rules("[-son] -> [+voice] / n _\nsegments: p t k b d ɡ n a")
    assert "[-voice] : [+voice]" in labels(draw(grammar))["1->0"]


def test_states_that_hold_back_a_segment_are_one_state():
    found = labels(
        draw(fl.parse_rules("[-son] -> [-voice] / _ #", fl.ipa_features("pbtdkɡfvszmnai")))
    )
    assert found.keys() == {"start", "start->0", "0", "1", "0->0", "0->1", "1->0", "1->1"}
    assert found["1"] == {"1 ⟨x₁⟩ : x₁[-voice]"}
    assert found["1->0"] == {"other : x₁ □"}


def walk_diagram(diagram, table, word):
    """Read a diagram as its key says to."""

    def value(term):
        if not isinstance(term, Variable):
            return term
        values = dict(parse_class(term.change or "[]", table).values)
        return table.change(held[term.number - 1], values)

    state, held, written = diagram.states[diagram.start], [], list(diagram.initial)
    for symbol in word:
        if all(move.symbol != symbol for move in state.moves):
            written += map(value, state.fallback)
            state = diagram.states[diagram.start]
        (move,) = (move for move in state.moves if move.symbol == symbol)
        written += map(value, move.output)
        state, held = diagram.states[move.target], list(map(value, move.held))
    return (*written, *map(value, state.tail))


@pytest.mark.parametrize(
    ("rules", "most_states"),
    [
        ("[] -> ∅ / _ #", 2),
        ("V -> ∅ / _ C #", 3),
        ("C V -> <2> <1> / _ #", 3),
        ("o -> u / _ [+voice -nasal] #\n[-son] -> [-voice] / _ #", 6),
        ("∅ -> i / C _ C #\n[-son] -> [αvoice] / _ [αvoice -son]\nV -> ∅ / _ V", 12),
    ],
)
def test_a_diagram_with_variables_and_failure_arcs_is_the_same_function(rules, most_states):
    table = fl.ipa_features("ptkbdɡszmnaiou")
    grammar = fl.parse_rules(rules, table)
    names = (dict(enumerate(a, 1)) for a in (grammar.input_alphabet, grammar.output_alphabet))
    diagram = with_fallbacks(merge_holding_states(diagram_of(grammar.machine, *names), table))
    assert len(diagram.states) <= most_states < grammar.num_states
    rng = random.Random(0)
    words = [tuple(rng.choices(table.segments, k=rng.randrange(7))) for _ in range(500)]
    assert [walk_diagram(diagram, table, word) for word in words] == grammar.apply_all(words)


def test_the_english_example_is_a_small_picture(grammars):
    found = labels(draw(fl.learn(fl.read_pairs(grammars / "english" / "pairs.tsv"))))
    assert len(found) < 45


def test_no_label_has_an_empty_line_since_graphviz_crashes_on_one():
    grammar = fl.parse_rules("a -> b / _ a\nsegments: a b")
    dot = draw_machine(grammar.fst, state_names=["\nx\n\ny\n"])
    assert not any(empty in dot for empty in (r'"\n', r"\n\n", r'\n"'))


def test_a_bare_machine_shows_its_symbols_as_text_with_weights_and_names():
    table = fl.Alphabet(["<b>&amp;", "\\N"]).symbol_table()
    fst = pynini.cross("[1]", "[2]") + pynini.accep("", weight=1.5)
    fst.rmepsilon().set_input_symbols(table).set_output_symbols(table)
    found = labels(draw(fst, state_names=['a"', "end"]))
    assert found["0->1"] == {'"<b>&amp;" : "\\\\N"'}
    assert (found["0"], found["1"]) == ({'a"'}, {"end / 1.5"})


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("dot", b"di")]
)
def test_formats(tmp_path, suffix, start):
    fl.parse_rules("a -> b / _ a\nsegments: a b").draw(tmp_path / f"picture.{suffix}")
    assert (tmp_path / f"picture.{suffix}").read_bytes().startswith(start)


def test_refusals_say_why(monkeypatch):
    small = fl.parse_rules("a -> b\nsegments: a b")
    with pytest.raises(fl.BudgetError, match="too large to draw"):
        draw(
            fl.parse_rules("[] -> ∅ / _ [] #\nsegments: " + " ".join("abcdefhijklmnopqrstuvw")).fst
        )
    with pytest.raises(fl.FstlearnError, match="Use svg, png, pdf or dot"):
        draw(small, "jpeg")
    with pytest.raises(fl.FstlearnError, match="no symbol tables"):
        draw(pynini.accep("a"))
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(fl.FstlearnError, match=r'pip install "\.\[draw\]"'):
        draw(small)
