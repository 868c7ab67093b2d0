"""Grammars from rule files, and the text that a rule grammar prints."""

import pickle

import pynini
import pytest

import fstlearn as fl
from fstlearn.grammar import grammar_from_rules
from fstlearn.rules import RuleSystem, parse_rules
from fstlearn.segments import features_for

DEVOICING = "[-son] -> [-voice] / _ #"


@pytest.fixture(scope="module")
def english(grammars):
    return fl.read_rules(grammars / "english_rules" / "english.rules")


def test_a_file_finds_its_own_feature_table(english):
    words = ["kǽt+z", "dɑ́ɡ+z", "bʌ́s+z", "stɑ́ɹt+d", "lǽnd+d"]
    assert english.apply_all(words) == ["kǽts", "dɑ́ɡz", "bʌ́sɪz", "stɑ́ɹɾɪd", "lǽndɪd"]
    assert english.kind == "subsequential"


def test_a_derivation_shows_each_step(english):
    assert english.derivation("pǽt+d") == [
        ("Epenthesis", "pǽt+ɪd"),
        ("Devoicing", "pǽt+ɪd"),
        ("Flapping", "pǽɾ+ɪd"),
        ("Erasure", "pǽɾɪd"),
    ]


def test_a_saved_grammar_needs_neither_the_file_nor_its_table(english, tmp_path):
    english.save(tmp_path / "english.fstl")
    for copy in (fl.load(tmp_path / "english.fstl"), pickle.loads(pickle.dumps(english))):
        assert copy.derivation("pǽt+d") == english.derivation("pǽt+d")
        assert copy("bɪ̃.kǽt+z") == "bɪ̃.kǽts"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_are_read_however_they_were_saved(tmp_path, encoding):
    path = tmp_path / "a.rules"
    path.write_bytes("% nasals\r\n\r\na\u0303 → ə\u00a0/ _ #\r\n".encode(encoding))
    assert fl.read_rules(path)("tã") == "tə"


def test_an_error_names_the_file(tmp_path):
    (tmp_path / "a.rules").write_text("\na -> b / c")
    with pytest.raises(fl.FstlearnError, match=r"a\.rules, line 2, column 11"):
        fl.read_rules(tmp_path / "a.rules")


def test_rules_with_no_declaration_take_any_ipa_word():
    words = ["ˈʔẽː.kʷʰad+", "tag", "taɡ", "t ai d", ("ɓ", "a", "d"), "taQ"]
    expected = ["ˈʔẽː.kʷʰat+", "tak", "tak", "t ai t", ("ɓ", "a", "t"), None]
    assert fl.parse_rules(DEVOICING).apply_all(words) == expected
    with pytest.raises(fl.FstlearnError, match="Unknown segment 'Q'"):
        fl.parse_rules(DEVOICING)("taQ")


def test_g_and_script_g_are_one_segment_spelt_as_in_the_word():
    assert fl.parse_rules("g -> k / _ #").apply_all(["gag", "ɡaɡ"]) == ["gak", "ɡak"]


def test_optional_rules_give_every_output_beyond_the_alphabet_too():
    grammar = fl.parse_rules("t -> ʔ / _ # (optional)")
    assert grammar.kind == "relation"
    assert set(grammar.outputs("kat")) == {"kat", "kaʔ"}
    assert set(grammar.outputs("kẽt")) == {"kẽt", "kẽʔ"}
    assert grammar.apply_all(["kẽt", "kẽ"]) == [None, "kẽ"]


def test_declared_segments_are_the_whole_alphabet():
    assert fl.parse_rules(f"{DEVOICING}\nsegments: t d a").apply_all(["tad", "tab"]) == [
        "tat",
        None,
    ]


def test_the_alphabet_grows_as_rules_make_segments():
    grammar = fl.parse_rules("V -> [+nasal] / _ n\n[+nasal] n -> <1>\nsegments: a ã ʊ n t")
    assert grammar("tʊnt") == "tʊ̃t"
    assert "ʊ̃" not in grammar.input_alphabet


def test_printed_text_keeps_unmentioned_segments_spacing_and_exact_changes():
    symbols = ["a", "ə̃", ".", "Q", "b", "β", "d", "ð", "tʃ"]
    blocks = parse_rules("[-son] -> [+cont] / V _").blocks
    inputs, outputs = fl.Alphabet(symbols[:-1], False), fl.Alphabet(symbols, True)
    grammar = grammar_from_rules(RuleSystem(blocks, fl.ipa_features(symbols)), inputs, outputs)
    again = fl.parse_rules(str(grammar))
    assert again("Qə̃b.ad") == grammar("Qə̃b.ad") == "Q ə̃ β . a d"
    assert again.input_alphabet == inputs


def test_the_segments_of_a_users_table_are_not_listed(english):
    table = english.features.restrict("tdɪ")
    features = features_for(["."], table).restrict(sorted("tdɪ."))
    grammar = grammar_from_rules(RuleSystem(parse_rules("d -> t").blocks, features), table=table)
    assert str(grammar) == "d -> t\n\nsegments: (feature table) ."
    assert fl.parse_rules(str(grammar), table)("dɪ.d") == "tɪ.t"


def test_an_empty_rule_file_is_not_the_identity(tmp_path):
    (tmp_path / "failed.rules").write_text("\n")
    with pytest.raises(fl.FstlearnError, match="is empty"):
        fl.read_rules(tmp_path / "failed.rules")


def test_a_lexicon_may_spell_g_either_way_as_words_may():
    both = fl.compose(pynini.union("gag", "ɡaɡ"), fl.parse_rules("ɡ -> k / _ #"))
    assert both.apply_all(["gag", "ɡaɡ"]) == ["gak", "ɡak"]


def test_an_expected_ts_is_scored_as_two_segments_unless_it_is_declared():
    result = fl.evaluate(fl.parse_rules("z -> [-voice] / t _"), [("katz", "kats")])
    assert (result.accuracy, result.copy_segment_error_rate) == (1, 1 / 4)
