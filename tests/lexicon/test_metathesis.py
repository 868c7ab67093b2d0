import pytest

import fstlearn as fl
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import forms, paradigms, stems


@pytest.mark.parametrize(
    ("lexicon", "affixes", "rule"),
    [
        (
            stems(["CVCVT", "CVN"], 12, T="ptk", N="mnlai"),
            {"SG": "{}", "PL": "{}+su", "LOC": "{}+ma", "DAT": "{}+ʃi"},
            "[-son -cont] [+strid] -> <2> <1>",
        ),
        (
            stems(["CVCV"], 10),
            {"SG": "{}", "PL": "{}+t", "LOC": "{}+n"},
            "[-syl] [+syl] -> <2> <1> / _ #",
        ),
        (
            stems(["CVCV", "VCV"], 12),
            {"SG": "{}", "HIS": "j+{}", "MY": "a+{}"},
            "j [-syl] -> <2> <1>",
        ),
    ],
)
def test_metathesis_is_one_rule_about_the_segments_that_swap(lexicon, affixes, rule):
    analysis = fl.learn_lexicon(paradigms(lexicon, affixes, rule))
    assert rule_lines(analysis) == [rule]
    assert forms(analysis) == lexicon | {name: x.strip("{}+") for name, x in affixes.items()}
