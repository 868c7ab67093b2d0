import random
from itertools import combinations

import pytest

import fstlearn as fl
from fstlearn.segments import FeatureTable, SegmentClass, describe

VOWELS = FeatureTable(["high", "back"], {"i": "+-", "u": "++", "a": "-0"})


@pytest.mark.parametrize(
    "text",
    [
        "segment\thigh\tback\ni\t+\t-\nu\t+\t+\na\t-\t0\n",
        "Vowels\n\n,high,back,note\ni,+,−,front\nu, + ,+,rounded\na,-,?,\n",
        "high\tback\ni\t+\t-\nu\t+\t+\na\t-\t0\n",
        "back,high,segment\n-,+,i\n+,+,u\n0,-,a\n",
        "feature;i;u;a\nhigh;+;+;-\nback;-;+;\n",
        "segment,high,back\ni,1,-1\nu,1,1\na,-1,0\n",
    ],
)
def test_reads_tables_as_people_write_them(tmp_path, text):
    (tmp_path / "features.csv").write_text(text, encoding="utf-8")
    assert fl.read_features(tmp_path / "features.csv") == VOWELS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s\thigh\ni\t+\nu\tyes\na\t-\n", "line 3, column 2: 'yes' is not a feature value"),
        ("s\thigh\ni\t+\ni\t-\n", "line 3: 'i' is in the table twice"),
        ("i\t+\t-\nu\t+\t+\n", "no header"),
        ("i\nu\n", "not a feature table"),
    ],
)
def test_a_bad_table_names_the_place(tmp_path, text, message):
    (tmp_path / "features.tsv").write_text(text)
    with pytest.raises(fl.FstlearnError, match=message):
        fl.read_features(tmp_path / "features.tsv")


def test_a_mark_adjusts_its_base_and_makes_new_segments():
    table = VOWELS.covering(["ĩ", "."])
    assert table["ĩ"] == {"high": "+", "back": "-", "nasal": "+"}
    assert table["u"]["nasal"] == "-"
    assert table.change("u", {"nas": "+"}) == "ũ"
    assert table.change("u", {"back": "-"}) == "i"
    assert table.change("u", {"high": "-"}) is None
    assert table.members(SegmentClass.having({"back": "0"})) == ("a",)


@pytest.mark.parametrize("seed", range(10))
def test_class_search_agrees_with_brute_force(seed):
    rng = random.Random(seed)
    table = FeatureTable("fghij", {s: rng.choices("++--0", k=5) for s in "abcdeklmn"})
    values = [(feature, value) for feature in table.features for value in "+-"]
    shortest = {}
    for size in range(6):
        for chosen in combinations(values, size):
            members = frozenset(s for s in table if set(chosen) <= set(table[s].items()))
            shortest.setdefault(members, size)
    for size in range(1, 6):
        for wanted in map(frozenset, combinations(table, size)):
            found = describe(table, wanted)
            assert set(table.members(found)) == wanted
            if size > 1 and wanted in shortest:
                assert found.size == min(shortest[wanted], size)


def test_a_note_under_a_table_is_no_segment(tmp_path):
    (tmp_path / "f.tsv").write_text("\tvoice\tnasal\np\t-\t-\nm\t+\t+\n.\nAfter Hayes (2009)\n")
    assert fl.read_features(tmp_path / "f.tsv").segments == ("p", "m", ".")


@pytest.mark.parametrize(
    "text",
    [
        ",,voice,nasal\n1,p,-,-\n2,b,+,-\n3,N,+,+\n",
        "name,Symbol,voice,nasal\npe,p,-,-\nbe,b,+,-\nen,N,+,+\n",
    ],
)
def test_a_column_before_the_segments_is_not_taken_for_them(tmp_path, text):
    (tmp_path / "features.csv").write_text(text)
    table = fl.read_features(tmp_path / "features.csv")
    assert (table.segments, table["b"]) == (("p", "b", "N"), {"voice": "+", "nasal": "-"})


def test_a_table_cannot_be_changed():
    table = fl.ipa_features("pb")
    with pytest.raises(AttributeError):
        table.segments = ("b", "p")
    with pytest.raises(ValueError, match="read-only"):
        table.matrix[0, 0] = "+"
