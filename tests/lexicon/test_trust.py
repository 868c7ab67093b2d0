"""The words behind rules, held-out cells, and the doubts that predictions carry."""

import json

import pytest

import fstlearn as fl
from fstlearn.lexicon.trust import held_out
from tests.lexicon.languages import paradigms, stems

# Only these two stems have a vowel that is raised.
LEXICON = stems(["CVT"], 12, V="aiu", T="pbtdszmn") | {"rare1": "mel", "rare2": "tel"}
LEXICON["high"] = "sil"
AFFIXES = {"SG": "{}", "PL": "{}+a", "LOC": "{}+am"}
RULES = "[-son] -> [-voice] / _ #\ne -> i / _ l #"
WORDS = paradigms(LEXICON, AFFIXES, RULES)
VOICED = sorted(name for name, stem in LEXICON.items() if stem[-1] in "bdz")


@pytest.fixture(scope="module")
def analysis():
    return fl.learn_lexicon(WORDS)


def test_each_rule_has_the_words_that_it_changes(analysis):
    common, rare = sorted(analysis.support, key=lambda rule: -rule.stems)
    assert common.rule == "[-son] -> [-voice] / _ #" and not common.is_weak
    assert common.words == tuple((name, "SG") for name in VOICED)
    assert rare.is_weak and {stem for stem, _ in rare.words} == {"rare1", "rare2"}
    [weak] = [line for line in str(analysis).splitlines() if "WEAK" in line]
    assert rare.rule in weak and "rare1" in weak


def test_printed_rules_can_be_pasted_into_a_rule_file(analysis):
    printed = str(analysis).split("Rules\n")[1].split("\n\n")[0]
    assert fl.parse_rules(printed).apply_all(["mel", "tid"]) == ["mil", "tit"]


def test_a_cell_is_never_predicted_from_its_own_form():
    words = [(names, tuple(form)) for names, form in WORDS.items()]
    words += [(("lone", "SG"), ("a",)), (("s00", "RARE"), ("b",))]

    def peeking(kept, cells):
        assert {m for names in cells for m in names} <= {m for names, _ in kept for m in names}
        return [dict(kept).get(names) for names in cells]

    result = held_out(words, [*LEXICON, "lone"], peeking)
    assert (result.cells, result.accuracy) == (tuple(sorted(WORDS)), 0)


@pytest.mark.parametrize("relearn", [False, True])
def test_what_only_a_held_out_cell_shows_is_missed(relearn):
    lexicon = {name: LEXICON[name] for name in LEXICON if not name.startswith("rare")}
    words = paradigms(lexicon, {"SG": "{}", "PL": "{}+a"}, RULES)
    result = fl.learn_lexicon(words, relearn=relearn).held_out
    assert [miss.input for miss in result.misses] == [(name, "PL") for name in VOICED]
    assert (result.right, result.is_relearned) == (len(words) - len(VOICED), relearn)


def test_a_rule_that_does_not_pay_without_a_cell_cannot_predict_it():
    words = paradigms(LEXICON | {"rare2": "tal", "rare1": "me"}, AFFIXES, "e -> o / _ #")
    analysis = fl.learn_lexicon(words)
    assert [rule.stems for rule in analysis.support] == [1]
    assert ("rare1", "SG") in [miss.input for miss in analysis.held_out.misses]


def test_predictions_carry_their_doubts(tmp_path):
    more = {("open", "SG"): "mut", ("rare3", "PL"): "kela", ("rare3", "LOC"): "kelam"}
    analysis = fl.learn_lexicon(WORDS | more)
    analysis.save(tmp_path / "model.fstl")
    for model in (analysis, fl.load(tmp_path / "model.fstl")):
        predicted = {x.morphemes: x for x in model.predict()}
        assert {names: x.form for names, x in predicted.items()} == model.predictions()
        plural, rare = predicted["open", "PL"], predicted["rare3", "SG"]
        assert (plural.form, plural.rivals[0]) == (tuple("muta"), tuple("muda"))
        assert not plural.weak_rules and plural.tested == len(LEXICON) + 1
        assert [model.support[number - 1].stems for number in rare.weak_rules] == [2]
        assert model.predict("s00-SG")[0][1:5] == (tuple(WORDS["s00", "SG"]), (), (), False)
    assert (model.support, model.held_out) == (analysis.support, analysis.held_out)


def test_a_rival_analysis_gives_its_own_form():
    # No stem shows whether it is every obstruent that is devoiced, or only a stop.
    lexicon = stems(["CVT"], 10, C="szmnl", T="pbtdkmn")
    words = paradigms(lexicon, AFFIXES, RULES) | {("new", "PL"): "maza"}
    [singular] = fl.learn_lexicon(words).predict("new-SG")
    assert {singular.form, *singular.rivals} == {tuple("mas"), tuple("maz")}


def test_the_command_says_it_all(cli, tmp_path):
    lines = [f"{'-'.join(names)}\t{form}" for names, form in WORDS.items()]
    (table := tmp_path / "words.tsv").write_text("\n".join([*lines, "open-SG\tmut"]), "utf-8")
    facts = json.loads(cli("learn-lexicon", table, "--predict", "--json").stdout)
    assert sorted(rule["is_weak"] for rule in facts["support"]) == [False, True]
    tested = facts["held_out"]
    assert tested["right"] + len(tested["misses"]) == tested["tested"] == len(WORDS)
    assert list("muda") in facts["predictions"][1]["rivals"]
    printed = cli("learn-lexicon", table, "--predict").stdout
    assert f"{tested['right']} of {len(WORDS)}" in printed and "or muda" in printed
