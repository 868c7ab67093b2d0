"""System files, their errors, and the commands that take them."""

import json

import pynini
import pytest

import fstlearn as fl
from fstlearn import ot

RANKING = "Onset >> NoCoda >> Max >> DepV >> DepC"


@pytest.fixture
def cv_file(grammars):
    return grammars / "cv_syllables" / "system.toml"


@pytest.mark.parametrize(
    ("old", "new", "place", "message"),
    [
        ('"[+coda]"', '"[+codda]"', "NoCoda", "Unknown feature 'codda'. Did you mean 'coda'?"),
        ('"[+coda]"', '"k"', "NoCoda", "k"),
        ('"[+coda]"', '"p ."', "NoCoda", "Use [+onset]"),
        ('"[+coda]"', '"[+coda +low]  [+labial +low]"', "NoCoda", "No segment"),
        ('"[+coda]"', '"p a", focus = 3', "NoCoda", "The focus is 3"),
        ('"[+coda]"', '"p p", tier = "V"', "NoCoda", "not on the tier"),
        ('"[+coda]"', '"p", teir = "C"', "NoCoda", "Did you mean 'tier'?"),
        ('{ max = "[]" }', '{ maks = "[]" }', "Max", "exactly one of"),
        ('{ max = "[]" }', '{ max = "[]", context = "#" }', "Max", "_ for the place"),
        ('{ max = "[]" }', '{ max = "[+coda]" }', "Max", "Only outputs have it"),
        ('{ max = "[]" }', "{ max = true }", "Max", "must be text"),
        ('{ max = "[]" }', '{ ident = "hihg" }', "Max", "Unknown feature 'hihg'"),
        ('DepV = { dep = "V" }', "", "insert", "No constraint penalizes inserting 'e'"),
        ('insert = "t e"', 'insert = "t i"', "insert", "'i' is not one of the segments"),
        ("delete = true", "delet = true", "delet", "Did you mean 'delete'?"),
        ("delete = true", 'change = "voice"', "change", "Unknown feature 'voice'"),
        ('syllables = "(C)V(C)"', 'syllables = "CVV"', "syllables", "Cannot read the template"),
        ('low = "a"', 'low = "o"', "low", "'o' is not one of the segments"),
        ('"p t a e"', '"p t a e p"', "segments", "twice"),
    ],
)
def test_a_mistake_is_named_with_its_line(cv_file, tmp_path, old, new, place, message):
    text = cv_file.read_text().replace(old, new)
    (tmp_path / "bad.toml").write_text(text)
    line = next(n for n, row in enumerate(text.split("\n"), 1) if row.startswith(f"{place} ="))
    with pytest.raises(fl.FstlearnError) as error:
        ot.load_system(tmp_path / "bad.toml")
    assert f"bad.toml, line {line}: " in str(error.value)
    assert message in str(error.value)


def test_insertion_that_is_penalized_only_in_one_place_is_refused():
    with pytest.raises(fl.FstlearnError, match="inserting 't' over and over"):
        ot.System("t a", [ot.Dep("DepInitial", context="# _")], ot.Gen(insert="t"))


def test_a_segment_without_features_is_refused():
    with pytest.raises(fl.FstlearnError, match="'N' is not IPA"):
        ot.System("N p a", [ot.Max("Max")])
    with pytest.raises(fl.FstlearnError, match="'p' is not in the feature table"):
        ot.System("p a", [ot.Max("Max")], features={"a": {"syl": "+"}})


def test_a_misspelt_or_missing_constraint_is_refused(cv_file):
    system = ot.load_system(cv_file)
    with pytest.raises(fl.FstlearnError, match="Did you mean 'NoCoda'"):
        system.grammar(RANKING.replace("NoCoda", "NoCodas"))
    with pytest.raises(fl.FstlearnError, match="leaves out DepC"):
        system.evaluate("pa", system.names[:-1])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(grammars, tmp_path, encoding):
    text = (grammars / "vowel_harmony" / "system.toml").read_text("utf-8")
    (tmp_path / "system.toml").write_text(text, encoding, newline="\r\n")
    system = ot.load_system(tmp_path / "system.toml")
    assert system.evaluate("tylisa", system.names) == ["tylisæ"]


def test_features_and_acceptors_are_found_beside_the_file(tmp_path):
    (tmp_path / "features.tsv").write_text("segment\tvoice\nt\t-\nd\t+\n")
    (pynini.accep("t") | pynini.accep("d", weight=1)).closure().write(str(tmp_path / "d.fst"))
    (tmp_path / "system.toml").write_text(
        'features = "features.tsv"\ngen.change = "voice"\n'
        '[constraints.NoD]\nacceptor = "d.fst"\n[constraints.Ident]\nident = "voice"\n'
    )
    assert ot.load_system(tmp_path / "system.toml").evaluate("dtd", "NoD >> Ident") == ["ttt"]


def test_contenders_command(cli, cv_file):
    shown = cli("ot", "contenders", cv_file, "at", "-r", RANKING, "--include", "tatete").stdout
    assert "☞ ta.te " in shown and "*!" in shown and "ta.te.te" in shown
    (facts,) = json.loads(cli("ot", "contenders", cv_file, "a", "--json").stdout)
    assert dict(zip(facts["candidates"], facts["violations"], strict=True)) == {
        "a": [1, 0, 0, 0, 0],
        "∅": [0, 0, 1, 0, 0],
        "ta": [0, 0, 0, 0, 1],
    }
    assert "tabular" in cli("ot", "contenders", cv_file, "a", "--format", "latex").stdout


def test_eval_and_compile_commands(cli, cv_file, tmp_path):
    deleting = "Onset >> NoCoda >> DepV >> DepC >> Max"
    assert cli("ot", "eval", cv_file, "pta", "a", "-r", deleting).stdout == "pta\tpa\tta\na\t∅\n"
    assert cli("ot", "eval", cv_file, "pta").exit_code == 2
    assert cli("ot", "compile", cv_file, "-r", RANKING, "-o", tmp_path / "cv.fstl").exit_code == 0
    assert fl.load(tmp_path / "cv.fstl")("apt") == "tapete"


def test_learn_command(cli, grammars, cv_file, tmp_path):
    forms = grammars / "cv_syllables" / "forms.txt"
    result = cli("ot", "learn", cv_file, forms, "-o", tmp_path / "learned.fstl", "--json")
    assert len(json.loads(result.stdout)["scores"]) == 12
    assert fl.load(tmp_path / "learned.fstl")("apt") == "tapete"
    (tmp_path / "forms.txt").write_text("pa\n\nka\n")
    result = cli("ot", "learn", cv_file, tmp_path / "forms.txt")
    assert result.exit_code == 1 and "line 3" in result.stderr
    (tmp_path / "forms.txt").write_text("pa.ta\n")
    assert "syllable dots" in cli("ot", "learn", cv_file, tmp_path / "forms.txt").stderr


@pytest.mark.parametrize("word", ["anka", "amta", "aŋpa"])
def test_place_works_as_one_feature(word):
    constraints = [
        ot.Ban("Agree", "[+nasal αplace] [-son -αplace]"),
        ot.Ident("IdentStop", "place", input="[-son]"),
        ot.Ident("Ident", "place"),
    ]
    system = ot.System("p t k m n ŋ a", constraints, ot.Gen(change="place"))
    nasal = {"k": "ŋ", "t": "n", "p": "m"}[word[2]]
    (best,) = system.optima(word, "Agree >> IdentStop >> Ident")
    assert (best.output, best.violations) == (("a", nasal, *word[2:]), (0, 0, 1))


def test_the_ot_commands_take_what_their_neighbours_take(cli, grammars, tmp_path):
    system, words = grammars / "cv_syllables" / "system.toml", tmp_path / "words.txt"
    words.write_text("at\n")
    ranking = "Onset > NoCoda > Max > DepV > DepC"
    assert cli("ot", "eval", system, words, "-r", ranking).stdout == "at\ttate\n"
    rank = "ot", "rank", grammars / "hiatus" / "tableaux.txt"
    assert "Weight" in cli(*rank, "--hg").stdout == cli(*rank, "--method", "hg").stdout
