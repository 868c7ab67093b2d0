"""Processes that many languages have get the rules that grammars give. Words are model-written."""

import pytest

import fstlearn as fl
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import forms, paradigms


def learned(text, frames, rules):
    """Return the rules, once they are seen to derive every word from these stems and affixes."""
    lexicon = {stem: stem for stem in text.split()}
    analysis = fl.learn_lexicon(paradigms(lexicon, frames, rules))
    affixes = {name: frame.format("").strip("+") for name, frame in frames.items()}
    assert forms(analysis) == lexicon | affixes and not analysis.exceptions
    return rule_lines(analysis)


@pytest.mark.parametrize(
    ("text", "frames", "rule"),
    [
        (
            "ʃams qamar nur bajt dar kitab raɡul tin walad samak zajt film madina hawa suq",
            {"BARE": "{}", "DEF": "ʔal+{}", "IN": "fi+{}"},
            "l [+cor] -> <2> <2>",
        ),
        (
            "haz kar bot lab nap kut ruha fa hajo kapu dob ablak fal ban",
            {"NOM": "{}", "INS": "{}+val", "IN": "{}+ban"},
            "[-syl] v -> <1> <1>",
        ),
    ],
)
def test_total_assimilation_is_one_rule(text, frames, rule):
    assert learned(text, frames, rule) == [rule]


def test_a_consonant_that_doubles_is_not_given_to_an_affix():
    text, frames = "pap tak lal men kik sas rer nun dot", {"A": "{}", "B": "a+{}", "C": "ka+{}"}
    assert len(learned(text, frames, "[-syl] -> <1> <1> / # a _")) == 1


@pytest.mark.parametrize(
    ("text", "suffix", "rule"),
    [
        (
            "dan ɡor kart rus polon asur prus somx berʒen apxaz tatar ɡerman kim",
            "uri",
            "r -> l / r []* _",
        ),
        (
            "nav mort reɡ sol mil popul lun flor plur fat liber vit aŋɡul litor sekul",
            "alis",
            "l -> r / l _ (tier {l, r})",
        ),
    ],
)
def test_liquids_that_dissimilate_from_afar_make_no_classes_or_lists(text, suffix, rule):
    assert learned(text, {"NOM": "{}+us", "PL": "{}+a", "ADJ": "{}+" + suffix}, rule) == [rule]


def test_syncope_and_a_consonant_in_hiatus_are_two_rules():
    text = "bukas kapit tubos posod laman damit sunod putol takip talab bili dipa polo"
    rules = "∅ -> h / V + _ V\nV -> ∅ / V C _ C + V"
    frames = {"BARE": "{}", "IN": "{}+in", "AN": "{}+an"}
    assert "∅ -> h / [+syl] _ [+syl]" in learned(text, frames, rules)


def test_labials_and_velars_are_palatalized_by_one_rule():
    text = "ɡrib sad ɡlaz duʃ roɡ bok sok zub trup kot nos stol dom"
    rules = "[-syl] -> [+high -back] / _ e"
    assert learned(text, {"NOM": "{}", "DAT": "{}+u", "LOC": "{}+e"}, rules) == [rules]


def test_a_suffix_has_no_consonant_that_is_there_only_to_set_off_a_rule():
    text = "mot kas fad ɡaz sat ɡid kar dok ɡon tab sar ɡad bis wak"
    rules = "{t, s, d, z} -> {ʧ, ʃ, ʤ, ʤ} / _ {i, e}"
    learned(text, {"SG": "{}+a", "PL": "{}+i", "DIM": "{}+e", "GEN": "{}+an"}, rules)


def test_stops_and_fricatives_become_palatal_and_not_the_other_way():
    text = "kak od tat mat nom jom asob tor kaɡ has kas uk mot ir"
    rules = "{t, d} -> {ʦ, z} / _ u\n{t, s, d} -> {ʧ, ʃ, ʤ} / _ i"
    learned(text, {"PRS": "{}+u", "POL": "{}+imas", "NEG": "{}+anai", "IMP": "{}+e"}, rules)


def test_variables_that_can_do_only_one_thing_are_spelt_out():
    text = "pat tip kos tul fis lemb mas kak fuk tan min ŋom som pum kot"
    frames = {"PST": "{}+a", "PASS": "{}+wa", "APPL": "{}+ila", "REC": "{}+ana"}
    rule = "l -> n / [+nasal] _ (tier [-syl])"
    assert learned(text, frames, rule) == [rule]
