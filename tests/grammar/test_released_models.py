"""Models that a release saved must open in every later one. Never write these files again."""

from pathlib import Path

import pytest

import fstlearn as fl

VERSION_1 = Path(__file__).parent / "version_1"


@pytest.mark.parametrize(
    ("name", "word", "output"),
    [
        ("tree", "adta", "adda"),
        ("isl", "adta", "adda"),
        ("prefix_tree", "dt", "dd"),
        ("rules", "ad+ta", "ad+da"),
        ("any_bytes", "ждt dt", "ждt dd"),
        ("analysis", "road-SG", "roːt"),
        ("maxent", "pat", "pat"),
        ("indexation", "is-e", "isi"),
    ],
)
def test_each_type_of_model_still_applies(name, word, output):
    assert fl.load(VERSION_1 / f"{name}.fstl")(word) == output


def test_what_each_type_adds_is_still_there():
    models = {path.stem: fl.load(path) for path in VERSION_1.glob("*.fstl")}
    assert [exception.input for exception in models["tree"].exceptions] == [tuple("tata")]
    assert models["isl"].k == 2
    assert models["analysis"].lexicon["wolf"] == tuple("lub")
    assert models["maxent"].weights["DepV"] == 4.5
    assert models["indexation"].log_likelihood > -1


@pytest.mark.parametrize(
    ("name", "rules", "word", "forms"),
    [
        ("tree", ["t -> d / d _"], "adta", ["adda"]),
        ("tree_with_table", ["d -> t / _ #"], "dad", ["dat"]),
        ("rules", ["t -> d / d _"], "ẽdta", ["ẽdda"]),
        (
            "rules_with_table",
            ["[-syl] -> [-voice] / _ #", "t -> ∅ / _ t"],
            "ãtd",
            ["ãtt", "ãt"],
        ),
        ("composed", [], "adad", ["dat"]),
        ("isl", [], "adta", ["adda"]),
    ],
)
def test_rules_that_were_only_text_are_rules_again(name, rules, word, forms, tmp_path):
    old = fl.load(VERSION_1 / f"{name}.fstl")
    old.save(tmp_path / "new.fstl")
    for grammar in (old, fl.load(tmp_path / "new.fstl")):
        assert list(map(str, grammar.rules)) == rules
        assert [form for _, form in grammar.derivation(word)] == forms
        assert grammar(word) == forms[-1]


def test_an_analysis_has_the_rules_of_its_phonology():
    analysis, isl2 = (fl.load(VERSION_1 / f"{name}.fstl") for name in ("analysis", "isl2"))
    assert [str(rule) for rule in analysis.rules][1:] == ["[-son] -> [-voice] / _ #", "+ -> ∅"]
    assert [form for _, form in analysis.phonology.derivation("lub")] == ["luːb", "luːp", "luːp"]
    assert list(map(str, isl2.rules)) == ["t -> d / d _"]
    assert isl2("r1-s1") == "tadda"


@pytest.mark.parametrize("path", sorted(VERSION_1.glob("*.fstl")), ids=lambda path: path.stem)
def test_nothing_is_lost_by_saving_a_model_again(path, tmp_path):
    old = fl.load(path)
    old.save(tmp_path / "new.fstl")
    new = fl.load(tmp_path / "new.fstl")
    facts = [(type(g), str(g), g.exceptions, g.features, g.sums_paths) for g in (old, new)]
    assert facts[0] == facts[1]
    assert old.fst == new.fst
    assert old.sums_paths == (path.stem in ("maxent", "indexation"))


def test_rules_keep_the_features_and_the_segments_that_they_were_saved_with(tmp_path):
    old = fl.load(VERSION_1 / "panphon_features.fstl")
    old.save(tmp_path / "new.fstl")
    # What the release answered. The same text, read today, gives other answers or is refused.
    answers = {"aha": "aha", "atʃa": "adʒa", "ats$": "as$", "kɝ": "kʷɝ", "aNa": "ama"}
    answers |= {"qi": "qɨ", "qĩ": "qɨ̃", "paⁿda": "paⁿda", "ẽha": "ẽha", "ɐkɐ": "ɐɡɐ"}
    for grammar in (old, fl.load(tmp_path / "new.fstl")):
        assert {word: grammar(word) for word in answers} == answers
        assert {word: grammar.derivation(word)[-1][1] for word in answers} == answers


def test_a_class_in_a_change_keeps_the_meaning_that_it_had():
    old = fl.load(VERSION_1 / "rules_naming_classes.fstl")  # V C -> C V, V -> Vː, V[+high] -> V
    assert str(old.rules[0]) == "[+syl] [-syl] -> [-syl] [+syl] / _ #"
    assert old.derivation("tat")[-1][1] == old("tat") == "tɦVː"
