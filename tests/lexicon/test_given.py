"""Underlying forms and rules that the user fixes."""

import json

import pytest

import fstlearn as fl
from fstlearn.base import limits
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import forms, paradigms, stems

LEXICON = stems(["CVT"], 10, T="ptkbdmnl")
WORDS = paradigms(LEXICON, {"SG": "{}", "PL": "{}+z"}, "z -> s / [-voice] _")
# A glottal stop that is never heard keeps the prefix's vowel from being elided.
GHOSTS = stems(["CVCV", "QVCV", "VCV"], 12, Q="ʔ")
ELIDED = paradigms(GHOSTS, {"N": "{}", "THE": "la+{}", "OF": "de+{}"}, "V -> ∅ / _ + V\nʔ -> ∅")


@pytest.mark.parametrize(("given", "plural"), [("z", "z"), ("/-s/", "s"), (("s",), "s")])
def test_the_rules_are_learned_around_a_fixed_form(given, plural):
    analysis = fl.learn_lexicon(WORDS, lexicon={"PL": given})
    assert forms(analysis) == LEXICON | {"SG": "", "PL": plural}
    assert analysis.fixed == ("PL",) and len(analysis.support) == 1 and not analysis.exceptions


def test_a_fixed_form_is_kept_even_where_it_is_wrong():
    analysis = fl.learn_lexicon(WORDS, lexicon={"s00": "mamama"})
    assert analysis.lexicon["s00"] == tuple("mamama")
    assert {stem for (stem, _), *_ in analysis.exceptions} == {"s00"}


@pytest.mark.parametrize("option", ["lexicon", "trusted"])
def test_a_segment_that_never_surfaces_is_given_to_other_stems(option, tmp_path):
    given = {"lexicon": {"s01": GHOSTS["s01"]}, "trusted": fl.parse_rules("ʔ -> ∅")}
    fl.learn_lexicon(ELIDED, **{option: given[option]}).save(tmp_path / "model.fstl")
    analysis = fl.load(tmp_path / "model.fstl")
    assert forms(analysis) == GHOSTS | {"N": "", "THE": "la", "OF": "de"}
    assert not analysis.exceptions
    assert analysis.extended({"THE-new": "laofi", "new-N": "ofi"})("OF-new") == "deofi"


def test_trusted_rules_stay_in_order_among_learned_ones():
    lexicon = stems(["CVT", "CVTV"], 14, T="pbtdkmn")
    affixes, known = {"SG": "{}", "PL": "{}+n"}, "1. *V > ∅ / _ #\n2. x -> h\n3. + -> ∅"
    words = paradigms(lexicon, affixes, "V -> ∅ / _ #\n[-son] -> [-voice] / _ #")
    analysis = fl.learn_lexicon(words, trusted=fl.parse_rules(known))
    learned = "[-son] -> [-voice] / _ #"
    assert [x for x in rule_lines(analysis) if x != learned] == ["[+syl] -> ∅ / _ #", "x -> h"]
    assert forms(analysis) == lexicon | {"SG": "", "PL": "n"} and not analysis.exceptions
    assert {rule.rule: rule.stems for rule in analysis.support}["x -> h"] == 0


def test_an_analysis_can_be_trusted_whole():
    first = fl.learn_lexicon(WORDS)
    again = fl.learn_lexicon(WORDS, trusted=first.phonology, lexicon=first.lexicon)
    assert (again.lexicon, list(again.rules)) == (first.lexicon, list(first.rules))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lexicon": {"pl": "z"}}, "in none of the words"),
        ({"lexicon": {"PL": "z+a"}}, "one morpheme"),
        ({"lexicon": {"PL": 3}}, "must be text"),
        ({"lexicon": ["z"]}, "a mapping"),
        ({"lexicon": "missing.tsv"}, "missing.tsv"),
        ({"trusted": "z -> s"}, "parse_rules"),
        ({"trusted": fl.parse_rules("z -> s (optional)")}, "cannot be optional"),
        ({"learner": "isl2", "lexicon": {"PL": "z"}}, "no option 'lexicon'"),
    ],
)
def test_what_cannot_be_fixed_is_refused(options, message):
    with pytest.raises(fl.FstlearnError, match=message):
        fl.learn_lexicon(WORDS, **options)


def test_the_command_takes_both_from_files(cli, tmp_path):
    table, known, rules = (tmp_path / name for name in ("words.tsv", "known.txt", "known.rules"))
    table.write_text("\n".join(f"{'-'.join(m)}\t{form}" for m, form in WORDS.items()), "utf-8")
    known.write_text("Lexicon\n  PL  /s/\n  SG  /∅/\n", "utf-8")
    rules.write_text("1.  s -> z / [+voice] + _  % as it is printed\n", "utf-8")
    command = ["learn-lexicon", table, "--lexicon", known, "--trusted", rules]
    facts = json.loads(cli(*command, "--json").stdout)
    assert (facts["fixed"], facts["rules"]) == (["PL", "SG"], ["s -> z / [+voice] + _"])
    assert "is an input" in cli(*command, "-o", rules).output
    known.write_text("PL\ts\nPL\tz\n", "utf-8")
    assert "line 2: PL has two forms" in cli(*command).output


def test_working_back_to_a_new_stem_has_a_limit(monkeypatch):
    analysis = fl.learn_lexicon(ELIDED, trusted=fl.parse_rules("ʔ -> ∅"))
    monkeypatch.setattr(limits, "INVERTED_STATES", 0)
    monkeypatch.setattr(limits, "INVERTED_STATES_PER_SEGMENT", 0)
    with pytest.raises(fl.BudgetError, match=r"too many underlying forms.*learn again"):
        analysis.infer({"THE-new": "laomi"})
