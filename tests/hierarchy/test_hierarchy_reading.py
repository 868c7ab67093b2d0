import csv

import pytest

import fstlearn as fl
from fstlearn import hierarchy

# The column layout of phoible.csv, with three of its features and model-written rows.
PHOIBLE = """\
InventoryID,Glottocode,ISO6393,LanguageName,SpecificDialect,GlyphID,Phoneme,Allophones,Marginal,\
SegmentClass,Source,syllabic,nasal,high
1,aaaa1234,aaa,Alpha,NA,006E,n,n ŋ,FALSE,consonant,spa,-,+,0
1,aaaa1234,aaa,Alpha,NA,006E+0064,nd,NA,TRUE,consonant,spa,-,"+,-",0
1,aaaa1234,aaa,Alpha,NA,0061,a,NA,NA,vowel,spa,+,-,-
1,aaaa1234,aaa,Alpha,NA,0069,i,NA,NA,vowel,spa,+,-,+
2,bbbb1234,nan,Beta,"North, upper",0061,a,NA,NA,vowel,upsid,+,-,-
2,bbbb1234,nan,Beta,"North, upper",027B,ɻ,NA,NA,consonant,upsid,NA,NA,NA
3,bbbb1234,NA,Beta,NA,006E,n,NA,NA,consonant,ph,-,+,0
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="inventory.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("language", [1, "1", "alpha", "aaa", "aaaa1234"])
def test_phoible_by_id_name_or_code(write, language):
    table = hierarchy.read_inventory(write(PHOIBLE), language)
    assert table.segments == ("n", "nd", "a", "i")
    assert table["nd"] == {"syllabic": "-", "nasal": "+,-", "high": "0"}


def test_phoible_classes_missing_values_and_identical_rows(write):
    path = write(PHOIBLE + PHOIBLE.splitlines()[1])
    vowels = hierarchy.read_inventories(path, segment_class="vowel")
    assert {key: table.segments for key, table in vowels.items()} == {"1": ("a", "i"), "2": ("a",)}
    assert hierarchy.read_inventory(path, "nan").row("ɻ") == ("0", "0", "0")


@pytest.mark.parametrize(
    "text", ["i a u", "i\na\nu\n", "/i, a, u/", "Segment\ni\na\nu", "i\ta\nu", "i;a;u;"]
)
def test_a_file_may_just_list_segments(write, text):
    assert hierarchy.read_inventory(write(text)) == fl.ipa_features("iau")


def test_ipa_segments_with_phases_get_contours():
    table = hierarchy.as_inventory("m b mb ⁿd ndʒ ŋm t̠ʃ p' a aː ai au")
    nasal = [table[segment]["nasal"] for segment in ("m", "b", "mb", "ⁿd", "ndʒ", "ŋm")]
    assert nasal == ["+", "-", "+,-", "+,-", "+,-", "+"]
    assert (table["mb"]["voice"], table["t̠ʃ"]["delrel"], table["p'"]["cg"]) == ("+", "+", "+")
    assert (table["ai"]["back"], table["au"]["round"]) == ("+,-", "-,+")
    assert hierarchy.id3(table).unseparated == ()


@pytest.mark.parametrize(
    ("inventory", "order", "message"),
    [
        ("aiu", (), "Put spaces between"),
        ("p ta", (), "'ta' is not an IPA segment"),
        ("data/vowels.tsv", (), "call read_inventory"),
        ("i a", 3, "3 is not an order"),
    ],
)
def test_mistakes_in_arguments_are_named(inventory, order, message):
    with pytest.raises(fl.FstlearnError, match=message):
        hierarchy.id3(inventory, order)


def test_columns_may_be_moved_and_added(write):
    moved = "".join(
        "\t".join([*reversed(row), "note"]) + "\n" for row in csv.reader(PHOIBLE.splitlines())
    )
    assert hierarchy.read_inventory(write(moved), 1) == hierarchy.read_inventory(write(PHOIBLE), 1)
    assert hierarchy.read_inventory(write("segments,language\ni a,A"), "A").segments == ("i", "a")


def test_a_feature_table_may_head_its_first_column_segments(write):
    assert hierarchy.read_inventory(write("segments,low\ni,-\na,+\n"))["a"] == {"low": "+"}


@pytest.mark.parametrize(
    ("text", "language", "message"),
    [
        (PHOIBLE, None, "holds 3 inventories"),
        (PHOIBLE, "Beta", r"2 \(2 segments\), 3 \(1 segments\)"),
        (PHOIBLE, "Alfa", "Did you mean 'Alpha'"),
        (PHOIBLE + "3,b,b,Beta,NA,0,n,NA,NA,vowel,ph,+,+,0", 1, "line 9: 'n' is in the inventory"),
        (PHOIBLE + "3,b,b,Beta,NA,0,m,NA", 1, "line 9: a row needs"),
        (PHOIBLE.splitlines()[0], None, "a header and no data"),
        ("i a i", None, "inventory.csv: The segment 'i' is in the inventory twice"),
        ("segment,low\ni,-\ni,+", None, "line 3: 'i' is in the table twice"),
        ("segment,low,back", None, "The inventory is empty"),
        ("\n", None, "is empty"),
        ("language,segments\nA,i a\nB,\n", "A", "line 3: The inventory is empty"),
        ("language,segments\nA,i a\nA,u a\n", "A", "line 3: Two inventories are called 'A'"),
        ("lect,segments\nA,i a\n", "A", "head the column that names"),
    ],
)
def test_mistakes_in_files_are_named(write, text, language, message):
    with pytest.raises(fl.FstlearnError, match=message):
        hierarchy.read_inventory(write(text), language)


def test_a_survey_of_the_papers_inventories(grammars, tmp_path):
    files = ["nez_perce/inventory.tsv", "bumo_izon/inventory.tsv", "tzutujil/obstruents.tsv"]
    survey = hierarchy.survey(hierarchy.read_inventories(*(grammars / name for name in files)))
    expected = [("ATR", 3, 60), ("labial", 4, 96), ("high", 4, 64)]
    assert [(row.root, row.depth, row.trees) for row in survey] == expected
    survey.save(tmp_path / "survey.csv")
    rows = csv.DictReader((tmp_path / "survey.csv").read_text("utf-8").splitlines())
    assert [row["trees"] for row in rows] == ["60", "96", "64"]
    roots, depths, _ = survey.plot().axes
    assert [label.get_text() for label in roots.get_yticklabels()] == ["ATR", "labial", "high"]
    assert [bar.get_height() for bar in depths.patches] == [1, 2]


def test_a_survey_goes_on_past_an_inventory_that_is_over_budget(bumo_izon):
    survey = hierarchy.survey({"large": bumo_izon, "small": "a"}, budget=5)
    assert [row.trees for row in survey] == [None, 1]
    assert "over budget" in str(survey)
    assert "<svg" in survey._repr_html_()


def test_all_of_phoible(shared_data):
    features = fl.read_features(shared_data / "phoible" / "segments.tsv")
    listed = hierarchy.read_inventories(shared_data / "phoible/inventories.tsv", features=features)
    assert len(listed) == 3020
    assert sum(bool(hierarchy.id3(table).unseparated) for table in listed.values()) == 735
    assert hierarchy.count_trees(max(listed.values(), key=len)) > 2**64
