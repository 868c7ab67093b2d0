"""Where several analyses fit, the one that a phonologist would sign is chosen."""

import pytest

import fstlearn as fl
from fstlearn.lexicon.report import rule_lines
from tests.lexicon.languages import forms, paradigms, stems

INDONESIAN = """lempar məlempar, rasa mərasa, wakil məwakil, masak məmasak, nikah mənikah,
ɡambar məŋɡambar, kirim məŋirim, dəŋar məndəŋar, tulis mənulis, bantu məmbantu, pukul məmukul,
ambil məŋambil, isi məŋisi, undaŋ məŋundaŋ, pilih məmilih, taŋkap mənaŋkap, kata məŋata,
bawa məmbawa, doroŋ məndoroŋ"""


def test_nasal_substitution_has_one_prefix_and_bare_stems():
    rows = [row.split() for row in INDONESIAN.split(",")]
    words = {(bare,): bare for bare, _ in rows} | {("ACT", bare): form for bare, form in rows}
    analysis = fl.learn_lexicon(words)
    assert forms(analysis) == {bare: bare for bare, _ in rows} | {"ACT": "məŋ"}
    new = {"bəli": "məmbəli", "potoŋ": "məmotoŋ", "tari": "mənari", "ɡali": "məŋɡali"}
    new |= {"lihat": "məlihat", "kənal": "məŋənal"}
    extended = analysis.extended({bare: bare for bare in new})
    assert {bare: "".join(extended(("ACT", bare))) for bare in new} == new


def harmonizing(back, front):
    """Return a suffix that agrees with the last vowel of its stem."""
    return lambda stem: stem + (front if stem.rstrip("ptkmnlsbdr")[-1] in "ie" else back)


def test_one_rule_fills_in_every_suffix_and_leaves_disharmonic_stems_alone():
    lexicon = stems(["CVC", "CVCVC"], 24, V="aɯei")
    pairs = {"PL": ("lar", "ler"), "DAT": ("a", "e"), "ACC": ("ɯ", "i"), "ABL": ("dan", "den")}
    suffixes = {"NOM": "{}"} | {name: harmonizing(*pair) for name, pair in pairs.items()}
    analysis = fl.learn_lexicon(paradigms(lexicon, suffixes))
    assert len(rule_lines(analysis)) == 1 and not analysis.exceptions
    assert lexicon.items() <= forms(analysis).items()
    assert forms(analysis)["PL"] == "l{a,e}r"
    extended = analysis.extended({"basket": "sepet", "book": "kitap"})
    assert ["".join(extended((m, "DAT"))) for m in ("basket", "book")] == ["sepete", "kitapa"]


@pytest.mark.parametrize(
    ("rule", "shapes"),
    [
        ("σ -> [+stress] / _ (σ) # (leftmost)", ["CVC", "CVCVC", "CVCVCVC"]),
        ("σ -> [+stress] / _ (σ[+light]) (σ) # (leftmost)", ["CVC", "CVCVC", "CVCVNC", "CVCVCVC"]),
    ],
)
def test_regular_stress_is_a_rule_and_is_in_no_morpheme(rule, shapes, tmp_path):
    lexicon, suffixes = stems(shapes, 12, N="n"), {"NOM": "{}", "GEN": "{}+a", "INS": "{}+ami"}
    analysis = fl.learn_lexicon(paradigms(lexicon, suffixes, rule))
    assert rule_lines(analysis) == [rule] and not analysis.notes
    assert forms(analysis) == lexicon | {"NOM": "", "GEN": "a", "INS": "ami"}
    analysis.save(tmp_path / "stress.fstl")
    truth = fl.parse_rules(rule)
    extended = fl.load(tmp_path / "stress.fstl").extended({"new-NOM": truth("patakelemin")})
    assert "".join(extended("new-GEN")) == truth("patakelemina")


def test_vowels_that_reduce_are_pieced_together_from_where_they_are_stressed():
    rules = "σ -> [+stress] / _ (σ) # (leftmost)\n[+syl -stress] -> ə"
    lexicon, suffixes = stems(["CVCVC"], 10), {"NOM": "{}", "GEN": "{}+ə", "INS": "{}+amə"}
    analysis = fl.learn_lexicon(paradigms(lexicon, suffixes, rules))
    assert lexicon.items() <= forms(analysis).items()
    assert rule_lines(analysis)[1:] == ["[-stress] -> ə"]


def test_stress_that_no_shape_foretells_stays_in_the_stems():
    lexicon = stems(["CSVCVC", "CVCSVC"], 10, S="ˈ")
    analysis = fl.learn_lexicon(paradigms(lexicon, {"NOM": "{}", "GEN": "{}+a", "INS": "{}+ami"}))
    assert lexicon.items() <= forms(analysis).items() and not rule_lines(analysis)
