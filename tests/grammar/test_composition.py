import random
from itertools import product

import pynini
import pytest
from pynini.lib import byte

import fstlearn as fl
from fstlearn.base import limits
from fstlearn.grammar.composition import AlphabetWarning
from tests.checks.brute_force import random_function, runner, words

SEGMENTS = ("k", "tʃ", "t", "d", "i", "æ", "ə̃")
FORMS = ["byte", "utf8", fl.Alphabet(SEGMENTS[::-1]).symbol_table(), None]


def rules(text):
    return fl.parse_rules(f"{text}\nsegments: {' '.join(SEGMENTS)}")


def any_bytes(old, new, left="", right=""):
    return pynini.cdrewrite(pynini.cross(old, new), left, right, byte.BYTE.star)


@pytest.fixture(scope="module")
def palatal():
    return rules("k -> tʃ / _ i")


@pytest.fixture(scope="module")
def devoicing():
    return rules("d -> t / _ #")


@pytest.mark.parametrize("forms", list(product(FORMS, repeat=2)), ids=range(16))
def test_any_two_forms_match_by_symbol(palatal, devoicing, forms):
    pair = palatal, devoicing
    both = fl.compose(*(g if f is None else g.to_fst(f) for g, f in zip(pair, forms, strict=True)))
    for word in ("kid", "tʃæə̃d", "kækidi", ""):
        assert both(word) == devoicing(palatal(word))


@pytest.mark.filterwarnings("ignore::fstlearn.grammar.composition.AlphabetWarning")
def test_random_machines_compose_as_functions_do():
    rng, composed = random.Random(0), 0
    for _ in range(60):
        first, second = random_function(rng), random_function(rng)
        runs = runner(first), runner(second)
        expected = [
            min((z for y in runs[0](x) for z in runs[1](y)), default=None) for x in words(4)
        ]
        if any(expected):
            composed += 1
            assert fl.compose(first, second).apply_all(words(4)) == expected
    assert composed > 20


def test_the_operator_and_files(palatal, devoicing, tmp_path):
    (tmp_path / "raise.rules").write_text("æ -> i\nsegments: k æ i d\n", encoding="utf-8")
    assert fl.compose(tmp_path / "raise.rules", palatal, devoicing)("kæd") == "tʃit"
    assert (palatal @ devoicing @ any_bytes("ʃ", "sh"))("kid") == "tshit"


def test_rules_over_any_bytes_stay_open():
    both = fl.compose(any_bytes("a", "ä"), any_bytes("b", "β", "ä"), any_bytes("ä", "中"))
    assert both("ab äb 😀b") == "中β 中β 😀b"
    assert fl.verify(both).isl.k == 2


def test_a_mismatch_names_the_symbols(palatal):
    with pytest.raises(fl.FstlearnError, match=r"writes 'o', 'z'.*no word"):
        fl.compose(pynini.accep("zoo"), palatal)
    with pytest.raises(fl.FstlearnError, match="no word"):
        fl.compose(palatal, pynini.union(*"xyz").star)
    with pytest.raises(fl.FstlearnError, match="writes 'ʃ'"):
        fl.compose(pynini.accep("ʃi"), palatal)
    with pytest.raises(fl.FstlearnError, match=r"U\+0261"):
        fl.compose(pynini.accep("gi"), pynini.union(*"ɡi").star)
    with pytest.warns(AlphabetWarning, match="'z'"):
        assert fl.compose(pynini.union("ki", "kiz"), palatal)("ki") == "tʃi"


def test_pass_through(palatal, devoicing):
    lexicon = pynini.union("kid[PL]", "zkiz", "kid kid", "zz", "kzi")
    both = fl.compose(lexicon, palatal, devoicing, pass_through=True)
    words = ["kid[PL]", "zkiz", "kid kid", "zz", "kzi"]
    assert both.apply_all(words) == ["tʃit[PL]", "ztʃiz", "tʃit tʃit", "zz", "kzi"]
    assert both.kind == "subsequential"
    assert pynini.compose("kid[PL]" @ both.to_fst("byte"), "tʃit[PL]").num_states()
    anything = fl.compose(any_bytes("c", "k"), palatal, pass_through=True)
    assert anything("ci 😀ki!") == "tʃi 😀tʃi!"
    assert ("ci 😀" @ anything.to_fst("byte")).string() == "tʃi 😀"


def test_segments_that_need_spaces():
    arpabet = fl.Alphabet(("N", "G", "NG", "IH", "IY"), spaced=True)
    copier = fl.Grammar(pynini.union("[1]", "[2]", "[3]", "[4]").star, arpabet, arpabet)
    lexicon = pynini.string_map([("ing", "IH NG"), ("in-g", "IH N G")])
    both = fl.compose(lexicon, copier, any_bytes("IH", "IY"))
    assert both.apply_all(["ing", "in-g"]) == ["IY NG", "IY N G"]
    dotted = fl.compose(pynini.accep("N.G"), copier, separator=".")
    assert dotted("N.G") == "N G"


def test_a_byte_rule_sees_its_context_across_spaced_letters():
    spaced = fl.Alphabet(("t", "ʃ", "tʃ", "a"), spaced=True)
    copier = fl.Grammar(pynini.union("[1]", "[2]", "[3]", "[4]").star, spaced, spaced)
    both = copier @ any_bytes("a", "e", "ʃ")
    assert both("tʃ a t a") == "tʃ e t a"
    assert both(("tʃ", "a")) == ("tʃ", "e")


@pytest.mark.parametrize("arc_type", ["standard", "log", "log64"])
def test_weights_survive(palatal, arc_type):
    lexicon = pynini.string_map([("a", "ki", "2"), ("a", "kæ", "0.5")], arc_type=arc_type)
    both = fl.compose(lexicon, palatal)
    assert (both.outputs("a"), both.fst.arc_type()) == (["kæ", "tʃi"], arc_type)
    paths = both.to_fst("byte").paths().items()
    assert {output: round(float(weight), 4) for _, output, weight in paths} == {"kæ": 0.5, "tʃi": 2}


def test_weights_of_two_kinds_are_refused():
    with pytest.raises(fl.FstlearnError, match="tropical"):
        fl.compose(pynini.accep("a", weight=1), pynini.accep("a", weight=1, arc_type="log"))


def test_a_huge_composition_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "COMPOSED_ARCS", 20_000)
    first, second = ((pynini.accep("a") ** n).star for n in (211, 223))
    with pytest.raises(fl.BudgetError, match="composition"):
        fl.compose(first, second)


def test_underlying_forms(devoicing):
    assert devoicing.underlying_forms("tæt") == ["tæt", "tæd"]
    assert devoicing.underlying_forms("tæd") == []
    assert devoicing.underlying_forms(("t",), lexicon=["d", "ki", "zoo"]) == [("d",)]
    assert devoicing.underlying_forms("tʃæt", pynini.cross("CHAD", "tʃæd")) == ["tʃæd"]
    assert devoicing.inverse().outputs("tæt") == ["tæt", "tæd"]


def test_a_deleted_segment_gives_endless_underlying_forms():
    deletion = fl.Grammar.from_fst(any_bytes("h", ""))
    with pytest.raises(fl.FstlearnError, match="infinitely many underlying forms"):
        deletion.underlying_forms("é")
    assert deletion.underlying_forms("é", limit=3) == ["é", "hé", "éh"]
    assert deletion.underlying_forms("é", ["héh", "ha"]) == ["héh"]
    assert deletion.underlying_forms("é", pynini.union("héh", "ha")) == ["héh"]
    assert deletion.underlying_forms("h") == deletion.inverse().outputs("h") == []


def test_what_deletes_any_character_has_no_inverse():
    with pytest.raises(fl.FstlearnError, match="any character"):
        fl.Grammar.from_fst(pynini.cross(byte.BYTE.star, "")).inverse()


@pytest.mark.parametrize("spaced", [True, None])
def test_names_stay_whole_under_a_byte_rule(spaced):
    arpabet = fl.Alphabet(("K", "T", "S", "AE"), spaced)
    copier = fl.Grammar(pynini.union("[1]", "[2]", "[3]", "[4]").star, arpabet, arpabet)
    both = copier @ any_bytes("AE", "EH") @ any_bytes("T S", "CH")
    assert both("K AE T S") == "K EH CH"
    assert both(("K", "AE", "T", "S")) == ("K", "EH", "CH")
    assert (copier @ any_bytes("T", ""))("K T S") == "K  S"  # As pynini would write it.
    assert fl.compose(pynini.cross("cat", "K AE T"), copier)("cat") == "K AE T"


def test_symbols_that_are_never_written_are_named(devoicing):
    with pytest.raises(fl.FstlearnError, match=r"'b', which machine 1 never writes"):
        fl.compose(pynini.accep("a").star, pynini.accep("ab"))
    with pytest.raises(fl.FstlearnError, match="separator"):
        fl.compose(devoicing, pynini.cross("k i t", "kid"))
    assert fl.compose(pynini.accep("ab"), pynini.accep("ba")).outputs("ab") == []


def test_undeclared_rules_take_what_the_next_machine_reads():
    voicing = fl.parse_rules("t -> d / a _")
    lexicon = pynini.string_map([("ad+ẽ", "found")])
    with pytest.warns(AlphabetWarning):
        assert fl.compose(voicing, lexicon)("at+ẽ") == "found"


def test_underlying_forms_take_any_word_that_the_rules_do():
    devoicing = fl.parse_rules("d -> t / _ #")
    assert sorted(devoicing.underlying_forms("bẽt")) == ["bẽd", "bẽt"]
    assert devoicing.underlying_forms("a+t", pynini.accep("a+d")) == ["a+d"]
    assert devoicing.underlying_forms("bat", {"BATH": ("b", "a", "d")}) == ["bad"]
    with pytest.raises(fl.FstlearnError, match="limit"):
        devoicing.underlying_forms("bat", limit=-1)
