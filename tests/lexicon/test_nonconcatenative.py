"""Infixes and reduplicants in a table of stems."""

import re

import pytest

import fstlearn as fl
from fstlearn.lexicon import Paradigms
from fstlearn.lexicon.given import Given
from fstlearn.lexicon.nonconcatenative import with_devices
from fstlearn.lexicon.report import rule_lines
from tests.lexicon import languages

STEMS = "gawap kirot prusa teleb bodan akit sumi drepo lanag ipon mutas tʰoli".split()  # noqa: SIM905


def onset(stem):
    return next(at for at, letter in enumerate(stem) if letter in "aeiou")


def infixed(stem):
    return stem[: onset(stem)] + "al" + stem[onset(stem) :]


def reduplicated(stem):
    first = stem[: onset(stem)] if "ʰ" in stem else stem[: min(onset(stem), 1)]
    return first + stem[onset(stem)] + stem


def analysis_of(tmp_path, columns, stems=STEMS, gaps=()):
    lines = ["\t".join(["stem", *columns])]
    for number, stem in enumerate(stems):
        cells = ("-" if (number, name) in gaps else make(stem) for name, make in columns.items())
        lines.append("\t".join([f"S{number}", *cells]))
    (tmp_path / "table.tsv").write_text("\n".join(lines), "utf-8")
    return fl.learn_lexicon(fl.read_paradigms(tmp_path / "table.tsv"))


def predicted(analysis):
    return sorted(map("".join, analysis.predictions().values()))


def test_an_infix_and_a_reduplicant_are_single_morphemes(tmp_path):
    columns = {"BARE": str, "PL": infixed, "FUT": reduplicated}
    analysis = analysis_of(
        tmp_path, columns, gaps={(1, "BARE"), (7, "PL"), (9, "FUT"), (11, "FUT")}
    )
    assert (analysis.lexicon["PL"], analysis.lexicon["FUT"]) == (("<al>",), ("RED",))
    assert analysis.exceptions == ()
    assert predicted(analysis) == ["dralepo", "iipon", "kirot", "tʰotʰoli"]
    assert "FUT: reduplication C₁V₁-." in analysis.notes

    analysis.save(tmp_path / "model.fstl")
    loaded = fl.load(tmp_path / "model.fstl").extended({"PL-new": "balitu"})
    assert loaded("FUT-new") == "bibitu"
    assert fl.parse_rules(str(analysis.phonology))("RED+sumi") == "susumi"


def test_the_last_syllable_is_copied(tmp_path):
    stems = "kalu pita somi rake tunu mobe lisa depo".split()  # noqa: SIM905
    analysis = analysis_of(
        tmp_path, {"SG": str, "PL": lambda s: s + s[-2:] + "n"}, stems, {(7, "PL")}
    )
    assert predicted(analysis) == ["depopon"]
    assert analysis.exceptions == ()


@pytest.mark.parametrize(
    ("shapes", "make"),
    [
        (["CVCV", "CVCVC", "CVCVCV"], lambda s: s + s[-2 if s[-1] in "aeiou" else -3 :]),
        (["CVCV", "CVCVCV"], lambda s: s[:-2] + s[-1] + s[-2]),
    ],
    ids=["a copy with any coda", "metathesis of a final vowel"],
)
def test_a_device_takes_the_last_syllable_as_it_is(tmp_path, shapes, make):
    some = list(languages.stems(shapes, 40).values())
    analysis = analysis_of(tmp_path, {"SG": str, "PL": make}, some, {(n, "PL") for n in range(6)})
    assert predicted(analysis) == sorted(map(make, some[:6])) and analysis.exceptions == ()
    assert all("RED" in rule or "MET" in rule for rule in rule_lines(analysis))


OPEN = "kalu pitan somi raketu tunub mobe lisamo depor nuka gilat".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("base", "make", "morpheme"),
    [
        (str, lambda s: s[:4] + "ka" + s[4:], "<ka>"),
        (lambda s: s + "o", lambda s: s[0] + "e" + s + "ka", "RED"),
        (lambda s: s + "en", infixed, "<al>"),
        (lambda s: s[:4], lambda s: s[:2] + s[3] + s[2], "MET"),
    ],
    ids=["after a foot", "with a fixed vowel", "with no bare form", "metathesis"],
)
def test_a_device_extends_to_a_new_stem(tmp_path, base, make, morpheme):
    stems = [*OPEN, "bunite"]
    analysis = analysis_of(tmp_path, {"SG": base, "PL": make}, stems, {(len(OPEN), "PL")})
    assert (morpheme,) in analysis.lexicon.values() and analysis.exceptions == ()
    assert predicted(analysis) == [make("bunite")]
    word = "-".join(next(iter(analysis.predictions())))
    underlying = "".join(analysis.underlying(word))
    assert fl.parse_rules(str(analysis.phonology))(underlying) == make("bunite")


def test_phonology_is_learned_beside_an_infix(tmp_path):
    def devoiced(word):
        return word[:-1] + {"b": "p", "d": "t", "z": "s"}.get(word[-1], word[-1])

    stems = "kalub pitad somiz raket tunup mobed lisab depos nuraz kemit".split()  # noqa: SIM905
    columns = {"SG": devoiced, "PL": lambda s: s + "i", "DIM": lambda s: devoiced(infixed(s))}
    analysis = analysis_of(tmp_path, columns, stems, {(0, "DIM")})
    assert "".join(analysis.lexicon["S0"]) == "kalub"
    assert predicted(analysis) == ["kalalup"]
    assert analysis.exceptions == ()


@pytest.mark.parametrize(
    "make", [lambda s: "ta" + s, lambda s: s + "k" + s[-1], lambda s: "a" + s[0] + s]
)
def test_a_plain_affix_a_copied_vowel_or_assimilation_is_left_to_the_phonology(make):
    stems = "talu tapi somi rake tanu tabe".split()  # noqa: SIM905
    words = [((s, name), form) for s in stems for name, form in (("SG", s), ("PL", make(s)))]
    paradigms = Paradigms.from_pairs(words)
    assert with_devices(paradigms, Given(), lambda words, _: words) is paradigms


def test_the_last_syllable_but_one_is_copied_whether_or_not_the_last_has_an_onset(tmp_path):
    plurals = "nonofo momoe alolofa savavali maliliu taʔoʔoto galulue tatanu pepese punonou".split()  # noqa: SIM905
    made = {re.sub(r"(.[aeiou])\1", r"\1", plural): plural for plural in plurals}
    analysis = analysis_of(tmp_path, {"SG": str, "PL": made.get}, made, {(8, "PL"), (9, "PL")})
    assert predicted(analysis) == plurals[8:] and analysis.exceptions == ()
    assert "PL: reduplication of the last syllable but one." in analysis.notes


@pytest.mark.parametrize("make", [infixed, reduplicated, lambda s: s + s[-2:]])
def test_a_table_may_call_its_vowels_so_and_keep_syllabic_for_consonants(make):
    some = list(languages.stems(["CVCV", "CCVCV", "VCV"], 15).values())
    words = [((s, name), x) for s in some for name, x in (("SG", s), ("PL", make(s)))]
    analysis = fl.learn_lexicon(words[:-1], features=languages.textbook_table(words))
    assert predicted(analysis) == [make(some[-1])] and analysis.exceptions == ()
    assert analysis.lexicon["PL"] in (("<al>",), ("RED",))
