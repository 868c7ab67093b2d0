"""What the notation means, how it prints, and what its errors say."""

import re
from random import Random

import pytest

import fstlearn as fl
from fstlearn.grammar import grammar_from_rules
from fstlearn.rules import RuleSystem, parse_class, parse_pattern, parse_rules
from fstlearn.segments import quote
from tests.rules.random_rules import TABLE, random_block, some_words


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("[-son] -> [-voice] / _ #", "bad", "bat"),
        ("[−son] → [− voi] /___#  % devoicing", "bad͡ʒ", "bat͡ʃ"),
        ("1. ai -> e\n(2) Raising: e -> i / _ #\n3) t -> d", "taitai", "dedi"),
        ("*ai > e", "kai", "ke"),
        ("*a *i > *e / #*t C* _*k", "traikaik", "trekaik"),
        ("# a comment\n0 -> ə / [+sib] _ [+sib]", "bʌs+z", "bʌs+əz"),
        ("t -> ɾ / V (ɹ) _ V", "pɑɹtitnə", "pɑɹɾitnə"),
        ("s > z / V_V", "asa", "aza"),
        ("Stop = [-son, -cont]\nStop -> ∅ / Stop _ #", "aktapt", "aktap"),
        ("V[+high] -> ∅ / _ C0 #", "tikimp", "tikmp"),
        ("[+cor -son] [+lab] -> 2 1", "atpa", "apta"),
        ("t p -> <2> <1>", "at+pa", "ap+ta"),
        ("V V -> <2>[+long]", "taik", "tiːk"),
        ("VC -> CV / _ #", "pik", "pki"),
        ("N = {m, n}\nV[+high] N -> N V[+long]", "anin", "anniː"),
        ("V C -> V V / _ #", "pik", "pii"),
        ("V -> C / _ V", "pia", "pja"),
        ("ai -> e", "tai", "te"),
        ("{p, t} -> {f, s} / V _", "papat", "pafas"),
        ("∅ -> e[αround] / V[αround] C _ C #", "tokt", "tokøt"),
        ("[-son] -> [-αvoice] / [-son αvoice] _", "atpadba", "atbadpa"),
        ("[+nasal] -> [αplace] / _ [-son αplace]", "inpinkimta", "impiŋkinta"),
        ("[-son +voice] -> [+cont] / V _ V", "abadaɡa", "aβaðaɣa"),
        ("[-son] -> [-voice] / _ #", "lʲubʲ", "lʲupʲ"),
        ("s -> z / V _ & _ ![+nasal]", "asmasta", "asmazta"),
        ("s -> ʃ / ʃ _ (tier [+sib])", "ʃasas", "ʃaʃas"),
        ("s -> ʃ / ʃ _ (output tier [+sib])", "ʃasas", "ʃaʃaʃ"),
        ("V -> [+nasal] / _ [+nasal] (output)", "tuin", "tũĩn"),
        ("a a -> o (right-to-left)", "aaa", "ao"),
        ("a -> e / _ + i", "ai+a++i", "ai+e+i"),
        ("a -> e / {#, !t} {#, []} _", "atia", "etia"),
        ("in parallel:\n  a -> [] / _ #\n  a -> e\n  e -> a\nt -> d", "tatea", "dedaa"),
        ("[-son] -> [-voice] / _ #\nsegments: (IPA) dʒ", "bẽdʒ", "bẽtʃ"),
        ("[-son] -> [+voice] / V _ V", "aʦat͜ʃaʔaha", "aʣad͜ʒaʔaɦa"),
        ("[-son] -> [+voice] / V _ V\nsegments: a t͡s dz", "at͡sa", "ad͡za"),
        ("[-son -cont] -> [-voice] / _ #", "aᵐbaᵑɡ", "aᵐbaᵑk"),
        ("a -> o / _ [+nasal -son]", "taⁿdatan", "toⁿdatan"),
        ("[+nasal] -> ∅ / [-son βplace] _ [-son -βplace]", "pmpatnka", "pmpatka"),
        ("C[-son] -> [-place] / _ #", "sas", "sah"),
        ("[+nasal αplace] -> ∅ / _ C[-αplace]", "anpampa", "apampa"),
        ('"N" -> m / _ p\nk -> Q\nQ -> q / _ a', "aNpka", "ampqa"),
        ("T -> DX / AH1 _\nsegments: B", "B AH1 T", "B AH1 DX"),
    ],
)
def test_rules_do_what_a_phonologist_expects(text, word, expected):
    assert fl.parse_rules(text)(word) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a -> b\n[+sylabic] -> a", "line 2, column 2: Unknown feature 'sylabic'. Did you mean"),
        ("a -> b / c", "line 1, column 11: expected _"),
        ("a -> / c _", "column 6: a rule needs a change"),
        ("-> a", "column 1: a rule needs a target"),
        ("[+syl -> a", "column 7: expected a feature value"),
        ("[nasal] -> a", "as in [+nasal]"),
        ("a b c", "line 1, column 1: expected a rule"),
        ("V -> [αback]", "α has no value"),
        ("C* -> ∅", "A target cannot hold"),
        ("a -> <2>", "no segment 2"),
        ("∅ -> [+syl]", "Name the symbol to insert"),
        ("a -> {b, c}", "as many symbols"),
        ("a -> b / (C V*) _", "parentheses cannot hold"),
        ("a -> b / ((C) V) _", "a segment or a class"),
        ("a -> b / (# C)* _", "cannot hold #"),
        ("a -> b (leftmost)", "fixed values"),
        ("V -> [+long] (leftmost, right-to-left)", "one direction"),
        ("in parallel:\n  V -> [+long] (rightmost)", "a pass of its own"),
        ("a -> b / _ {C V, #}", "column 12: a set holds single segments"),
        ("a -> b / _" + "".join(f" [{v}voice]" for v in "αβγδεζηθικλμν"), "Use fewer"),
        ("a -> b / _ #, _ C", "a rule for each context"),
        ("a -> b / _ # final", "Start a comment with %"),
        ("Obs -> b", "'Obs' is neither a segment nor a class"),
        ("d -> t / _ ~", "'~' is neither a segment nor a class. The edge of a word is #"),
        ("t -> d / N _\nsegments: t n", "column 10: 'N' is neither"),
        ("{tʃ, s} -> h", "Declare it, as in 'segments: (IPA) tʃ'"),
        ("n -> [δplace] / _ [δplace]", "Give place one of α, β, γ"),
        ("in parallel:\na -> b", "indent the rules"),
        ("changes: exact\nd -> [+cont]", "line 2, column 3: no segment is like d"),
        ("spacing: wide", "expected spaced or solid"),
        ("segments: (feature table)", "Give that table"),
        ("a -> b / _ " + "{" * 2000, "nested"),
    ],
)
def test_errors_name_the_place_and_the_remedy(text, message):
    with pytest.raises(fl.FstlearnError, match=re.escape(message)):
        fl.parse_rules(text)


@pytest.mark.parametrize("declared", ["", "segments: a i t d s z ʃ k"])
@pytest.mark.parametrize("idle", ["k -> ts / _ i", "ts -> s / _ i", 'k -> "tʃ"', "i -> a / dz _"])
def test_a_rule_that_does_not_apply_changes_nothing(idle, declared):
    rules, words = f"t -> d / V _\nʃ -> s\n{declared}", ["atsa", "atʃa", "tʃadza"]
    expected = ["adsa", "adsa", "tsadza"]
    assert fl.parse_rules(f"{idle}\n{rules}").apply_all(words) == expected


def test_an_undeclared_affricate_is_found_however_a_word_holds_it():
    grammar = fl.parse_rules("t -> d / _ z\ndz -> ts / _ #\ntʃ V -> <1>[+voice] <2>[+long]")
    words = ["atz", "a dz", "ad͡z", "aʣ", "tʃa", "t͡ʃa", "tʃ a"]
    assert grammar.apply_all(words) == ["ats", "a ts", "at͡s", "aʦ", "dʒaː", "d͡ʒaː", "dʒ aː"]


def test_damaged_text_is_read_or_refused_but_never_crashes():
    random = Random(0)
    pieces = [*'[]{}()#*!&_/,"<>∅α+-0=:\n ', "->", "<1>", "tier", "output", "in parallel:"]
    refused = 0
    for _ in range(400):
        text = list(str(random_block(random)))
        for _ in range(2):
            text[random.randrange(len(text))] = random.choice(pieces)
        try:
            parse_rules("".join(text), TABLE)
        except fl.FstlearnError as error:
            assert re.match(r"line \d+, column \d+: ", str(error))
            refused += 1
    assert 0 < refused < 400


def test_printed_rules_read_back_to_the_same_function():
    random = Random(3)
    for _ in range(100):
        grammar = grammar_from_rules(RuleSystem((random_block(random),), TABLE), table=TABLE)
        words = some_words(random, 15)
        again = fl.parse_rules(str(grammar), TABLE)
        assert again.apply_all(words) == grammar.apply_all(words), str(grammar)


@pytest.mark.parametrize(
    "symbol", ["#", "0", "1", "_", "->", "a:", "k'", '"', "\\", "%", "C", "<1>", "∅", "@", " ", "⇒"]
)
def test_any_symbol_can_be_a_segment(symbol):
    written = quote(symbol)
    system = parse_rules(f"{written} -> a {written} / _ {written}\nsegments: a {written}")
    again = fl.parse_rules(str(grammar_from_rules(system)))
    assert again((symbol, symbol)) == ("a", symbol, symbol)


def test_a_pattern_prints_as_it_was_written():
    text = "[+syl -αback] ({#, ![0back]}) {t, [+nasal]}* [+voice {t, d}] +"
    assert str(parse_pattern(text, TABLE)) == text


def test_feature_names_and_values_of_every_shape_read_back():
    table = fl.FeatureTable(["del_rel", "spread glottis"], {"a": ["+,-", "+"], "b": ["-", "-"]})
    segments = parse_class("[+,-del_rel, +spread glottis]", table)
    assert table.members(segments) == ("a",)
    assert parse_class(str(segments), table) == segments


def test_an_unseen_character_counts_only_in_quotes():
    assert fl.parse_rules("\ufeffd\u200b -> t / _ #")("bad") == "bat"
    spaceless = fl.parse_rules(quote("\u200b") + " -> a")
    assert spaceless(("b", "\u200b")) == ("b", "a")


def test_a_segment_spelt_like_a_declaration_reads_back():
    grammar = fl.parse_rules('"spacing:" -> a\nsegments: a "spacing:"')
    assert fl.parse_rules(str(grammar.rules[0]))(["spacing:"]) == ("a",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("V -> Vː / _ #", "as in V[+long]"),
        ("V -> Ṽ / _ n", "as in V[+nasal]"),
        ("V[+long] -> V / _ #", "V would change nothing"),
        ("t -> ʔ / _ # (optionally)", "found 'optionally'. Start a comment"),
        ("t -> s / _ i (not after s)", "found 'not'"),
        ("C1 C2 -> C2 C1", "as in C C -> <2> <1>"),
        ("V -> [+long] / _ C₁ #", "write C C*"),
        ("/t/ -> [d]", "no slashes"),
        ("p, t -> f, s", "in a set"),
        ("t -> d / V _ V or _ #", "a rule for each context"),
    ],
)
def test_a_textbooks_habit_is_not_taken_for_something_else(text, message):
    with pytest.raises(fl.FstlearnError, match=re.escape(message)):
        parse_rules(text)


def test_a_rule_may_be_named_by_a_capital_and_a_digit():
    grammar = fl.parse_rules("R1: a -> e\nR2: e: -> i")
    assert grammar.derivation("pa") == [("R1", "pe"), ("R2", "pe")]
    assert fl.parse_rules(str(grammar))("pe:ta") == "pite"


@pytest.mark.parametrize("columns", [["vowel", "syllabic"], ["vowel", "nasal"]])
def test_v_is_the_vowels_of_a_table_that_has_a_feature_for_them(columns):
    table = fl.FeatureTable(columns, {"a": "+-", "t": "--", "s": "--", "n": "-+"})
    assert fl.parse_rules("t -> s / V _ C", table)("atantn") == "atantn"
    assert fl.parse_rules("t -> s / V _ C", table)("attata") == "astata"
