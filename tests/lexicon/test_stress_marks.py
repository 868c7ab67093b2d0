"""Stress is one thing in paradigms, however it is written."""

from functools import cache

import pytest

import fstlearn as fl
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import paradigms, stems

# Some stems have no stress of their own, and then the suffix keeps its stress.
STEMS = stems(["CVCVC", "CVC"], 10, C="ptkmnl", V="aiu")
LEXICON = {name: f"{x[0]}ˈ{x[1:]}" if n % 3 else x for n, (name, x) in enumerate(STEMS.items())}
RULE = "σ -> [-stress] / σ[+stress] σ* _"
NOTATIONS = ["dots: kept", "dots: everywhere", "dots: unless stressed", "stress: before vowel"]


def words_in(notation):
    rules = f"{RULE}\nstress: vowel to syllable\n{notation}"
    return paradigms(LEXICON, {"SG": "{}+ˈa", "PL": "{}+ˈumi", "LOC": "{}+ˈit"}, rules)


@cache
def learned(notation):
    words = words_in(notation)
    return fl.learn_lexicon([word for word in words.items() if word[0] != ("s03", "PL")])


@pytest.mark.parametrize("notation", NOTATIONS)
def test_the_analysis_is_the_same_and_writes_as_the_data_does(notation, tmp_path):
    learned(notation).save(tmp_path / "model.fstl")
    analysis, words = fl.load(tmp_path / "model.fstl"), words_in(notation)
    assert analysis.apply_all(list(map("-".join, words))) == list(words.values())
    assert not analysis.exceptions and analysis.held_out.accuracy > 0.9
    assert analysis.lexicon == learned(NOTATIONS[0]).lexicon
    assert rule_lines(analysis) == rule_lines(learned(NOTATIONS[0]))
    assert all(rule.words and "ˈ" not in rule.rule for rule in analysis.support)
    assert (
        fl.parse_rules(str(analysis.phonology))("".join(analysis.underlying("s03-PL")))
        == (words["s03", "PL"])
    )
    wider = analysis.extended({"new-SG": words["s01", "SG"]})
    assert wider("new-LOC") == words["s01", "LOC"]


def test_a_trusted_rule_and_a_fixed_form_may_name_stress():
    words = words_in("dots: everywhere")
    analysis = fl.learn_lexicon(words, trusted=fl.parse_rules(RULE), lexicon={"SG": "ˈa"})
    assert rule_lines(analysis) == [RULE] and not analysis.exceptions
    assert {name: "".join(analysis.lexicon[name]) for name in LEXICON} == LEXICON


def test_a_dot_that_marks_no_syllable_is_a_segment():
    analysis = fl.learn_lexicon(paradigms(STEMS, {"SG": "{}", "PL": "{}.s.t"}))
    assert analysis.lexicon["PL"] == tuple(".s.t") and not analysis.exceptions
