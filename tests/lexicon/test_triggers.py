"""Rules that only some affixes set off. The words are model-written."""

import re

import pynini
import pytest

import fstlearn as fl
from fstlearn.lexicon import rules as learner
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import forms, stems

VERBS = "vid xod sid pros nos voz ɡroz smotr ver kur zvon ʃar"


def mutated(stem):
    return stem[:-1] + {"d": "ʒ", "z": "ʒ", "s": "ʃ"}.get(stem[-1], stem[-1])


def verbs(first="1SG"):
    words = {(stem, first): mutated(stem) + "u" for stem in VERBS.split()}
    suffixes = {"3SG": "it", "IMP": "i", "NOUN": "u"}
    return words | {(s, name): s + x for s in VERBS.split() for name, x in suffixes.items()}


def umlauted(stem):
    return re.sub("[ou](?=[^eiou]*$)", lambda vowel: {"o": "ø", "u": "y"}[vowel[0]], stem)


def test_of_two_suffixes_that_sound_alike_one_changes_the_stem(tmp_path):
    words, gaps = verbs(), [("xod", "1SG"), ("nos", "1SG"), ("voz", "NOUN")]
    analysis = fl.learn_lexicon({names: words[names] for names in words if names not in gaps})
    affixes = {"1SG": "⟨1SG⟩u", "3SG": "it", "IMP": "i", "NOUN": "u"}
    assert forms(analysis) == {stem: stem for stem in VERBS.split()} | affixes
    assert rule_lines(analysis)[-1] == "⟨1SG⟩ -> ∅" and not analysis.exceptions
    assert analysis.fixed == () and not any("Trusted" in note for note in analysis.notes)
    assert all(ordering.second < len(rule_lines(analysis)) for ordering in analysis.orderings)
    analysis.save(tmp_path / "verbs.fstl")
    loaded = fl.load(tmp_path / "verbs.fstl")
    fst, by_rules = loaded.fst, fl.parse_rules(str(analysis.phonology))
    for names, form in words.items():
        word = pynini.accep(" ".join(names), token_type=fst.input_symbols())
        assert (word @ fst).string(fst.output_symbols()) == " ".join(form)
        assert by_rules(analysis.underlying(names)) == tuple(form)
    assert loaded.extended({"new-NOUN": "kosu"})("new-1SG") == "koʃu"


def test_the_rule_of_an_affix_comes_before_those_of_stress_and_trusted_ones():
    stressed = fl.learn_lexicon({names: "ˈ" + form for names, form in verbs().items()})
    assert rule_lines(stressed)[1:] == ["⟨1SG⟩ -> ∅", "σ -> [+stress] (leftmost)"]
    words = {names: re.sub("^v", "f", form) for names, form in verbs().items()}
    analysis = fl.learn_lexicon(words, trusted=fl.parse_rules("v -> f / # _"))
    assert rule_lines(analysis)[1:] == ["⟨1SG⟩ -> ∅", "v -> f / # _"]
    assert [note for note in analysis.notes if "Trusted" in note] == ["Trusted: v -> f / # _"]


@pytest.mark.parametrize("name", ["2", "stem", "first person", "V;1;SG"])
def test_any_name_makes_a_diacritic(name):
    analysis = fl.learn_lexicon(verbs(name))
    assert not analysis.exceptions and len(analysis.lexicon[name]) == 2
    assert analysis.extended({("new", "IMP"): "kosi"})(("new", name)) == tuple("koʃu")


@pytest.mark.parametrize("size", [16, 100])
def test_umlaut_looks_across_consonants_for_the_plural(monkeypatch, size):
    monkeypatch.setattr(learner, "_SEARCHED_WORDS", 100)
    monkeypatch.setattr(learner, "_CHECKED_WORDS", 200)
    lexicon, words = stems(["CVC", "CVCC", "CVCVC"], size, V="ouoie"), {}
    for name, stem in lexicon.items():
        words |= {(name,): stem, (name, "DAT"): stem + "ə", (name, "PL"): umlauted(stem) + "ə"}
    analysis = fl.learn_lexicon(words)
    assert forms(analysis) == lexicon | {"DAT": "ə", "PL": "⟨PL⟩ə"} and not analysis.exceptions
    assert rule_lines(analysis) == ["[+syl] -> [-back] / _ [-syl]* ⟨PL⟩", "⟨PL⟩ -> ∅"]


def test_two_prefixes_that_sound_alike_have_a_mutation_each():
    nouns = "pen tad kar bara dant ɡin mam tros kalon bod tir pel nos"
    initials = {"HIS": {"p": "b", "t": "d", "k": "ɡ"}, "HER": {"p": "f", "t": "θ", "k": "x"}}
    words = {(noun,): noun for noun in nouns.split()}
    for noun in nouns.split():
        words |= {(m, noun): "i" + x.get(noun[0], noun[0]) + noun[1:] for m, x in initials.items()}
    analysis = fl.learn_lexicon(words).extended({"new": "tapik"})
    assert [analysis(word) for word in ("HIS-new", "HER-new")] == ["idapik", "iθapik"]


def test_what_a_suffix_does_by_its_sound_needs_no_diacritic():
    lexicon, words = stems(["CVC", "CVCC"], 14, V="ouoe"), {}
    for name, stem in lexicon.items():
        words |= {(name,): stem, (name, "DAT"): stem + "to", (name, "PL"): umlauted(stem) + "ti"}
    assert forms(fl.learn_lexicon(words)) == lexicon | {"DAT": "to", "PL": "ti"}
