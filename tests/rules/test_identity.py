"""[αF], against a rule for each segment."""

from random import Random

import pynini
import pytest

import fstlearn as fl
from tests.rules.random_rules import some_words

SEGMENTS = ["t", "d", "n", "i", "u", "a"]
DECLARATION = f"segments: {' '.join(SEGMENTS)} +\n"


@pytest.mark.parametrize(
    "rule",
    [
        "X -> ∅ / _ X",
        "X X -> X",
        "∅ -> X / X C _ C",
        "V -> X / X _ (output tier V)",
        "C -> X / _ + X",
        "X -> a / _ []* X #",
        "∅ -> i / X _ Y",
        "X -> ∅ / # Y* _",
        "X -> ∅ / X _ (optional)",
    ],
)
def test_a_variable_for_all_features_is_each_segment_in_turn(rule):
    grammar = fl.parse_rules(DECLARATION + rule.replace("X", "[αF]").replace("Y", "[-αF]"))
    each = ("    " + rule.replace("X", s).replace("Y", f"!{s}") for s in SEGMENTS)
    spelt_out = fl.parse_rules(DECLARATION + "\n".join(["in parallel:", *each]))
    again = fl.parse_rules(str(grammar))
    for word in some_words(Random(0), 150, symbols=[*SEGMENTS, "+"]):
        assert {*grammar.outputs(word)} == {*spelt_out.outputs(word)} == {*again.outputs(word)}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("C[αF] -> ∅ / _ [αF]", "atta:ata akta:akta aap:aap tʰtʰa:tʰa tʰta:tʰta"),
        ("V[αF] [αF] -> [αF +long]", "aat:aːt ait:ait ããt:ãːt"),
        ("[αF {p, t}] -> {f, s} / _ [αF]", "appa:afpa atta:asta apta:apta"),
        ("V -> [αF +long] / [αF] _ (output tier V)", "tupila:tupuːluː"),
        ("stress: before syllable\nV -> [αF] / V[αF] C _", "ˈtupi:ˈtupu tuˈpi:tuˈpu"),
        ("stress: before syllable\n∅ -> [αF] / V[αF] C _ C #", "ˈtupl:ˈtupul"),
        ("stress: before syllable\n∅ -> [αF] / V[αF] C _ C", "tupˈla:tupuˈla"),
        ("stress: before syllable\nV[αF] -> ə / [αF] C _", "ˈtupu:ˈtupə ˈtupi:ˈtupi"),
    ],
)
def test_identity_takes_in_marks_but_not_stress(rule, words):
    pairs = dict(pair.split(":") for pair in words.split())
    assert fl.parse_rules(rule).apply_all(list(pairs)) == list(pairs.values())


def test_identity_is_saved_and_exported(tmp_path):
    grammar = fl.parse_rules(DECLARATION + "C[αF] -> ∅ / _ [αF]")
    grammar.save(tmp_path / "degemination.fstl")
    loaded = fl.load(tmp_path / "degemination.fstl")
    assert str(loaded.rules[0]) == "[-syl αF] -> ∅ / _ [αF]"
    assert (pynini.accep("attadta") @ loaded.to_fst("utf8")).string() == "atadta"


def test_an_export_for_any_segments_says_that_it_has_only_the_commonest():
    grammar = fl.parse_rules("[αF {p, t}] -> ∅ / _ [αF]")
    with pytest.warns(UserWarning, match="commonest"):
        fst = grammar.to_fst("utf8")
    assert (pynini.accep("attapta") @ fst).string() == "atapta"


def test_a_table_keeps_a_feature_of_its_own_called_f():
    table = fl.FeatureTable(["F", "syl"], {"a": "++", "b": "+-", "c": "--"})
    assert fl.parse_rules("[αF] -> ∅ / _ [αF]", table)("abc") == "bc"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("C[αF] -> [αback]", "whole segment"),
        ("C[αF] -> [-αF]", "any other segment"),
        ("C -> [αF]", "has no value"),
        ("[+F] -> a", "Give it a variable"),
        ("[αF] [βF] [γF] -> ∅", "4,096"),
    ],
)
def test_a_misused_variable_is_refused(rule, message):
    with pytest.raises(fl.FstlearnError, match=message):
        fl.parse_rules(rule)("a")
