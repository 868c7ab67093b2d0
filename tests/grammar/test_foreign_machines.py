"""Other people's machines: what is refused, what is put off, weights, and passing through."""

import json
import math
import pickle
import random
from contextlib import suppress
from functools import partial

import pynini
import pytest
from pynini.lib import byte, rewrite

import fstlearn as fl
from fstlearn.grammar import text_cascade

CHOICE = pynini.string_map([("a", "x", "2"), ("a", "y", "0.5"), ("a", "zz", "0.5")])


def test_weights_are_shown(tmp_path, cli):
    grammar = fl.Grammar.from_fst(CHOICE)
    assert grammar("a") == "y"
    assert grammar.outputs("a", weights=True) == [("y", 0.5), ("zz", 0.5), ("x", 2)]
    *_, last = pickle.loads(pickle.dumps(grammar.n_best("a", 3)))
    form, probability = last
    assert (form, last.weight) == ("x", 2)
    assert probability == pytest.approx(1 / (1 + 2 * math.exp(1.5)))

    CHOICE.write(path := tmp_path / "choice.fst")
    assert cli("apply", path, "a", "--all").stdout == "y\t0.5\tzz\t0.5\tx\t2\n"
    assert cli("apply", path, "a", "--all", "--no-weights").stdout == "y\tzz\tx\n"
    assert cli("apply", path, "a", "--weights").stdout == "y\t0.5\n"
    row = json.loads(cli("apply", path, "a", "--all", "--json").stdout)
    assert (row["outputs"], row["weights"]) == (["y", "zz", "x"], [0.5, 0.5, 2])


def test_bytes_mixed_with_code_points_are_refused():
    mixed = pynini.cross("1", "né") | pynini.cross("2", pynini.accep("ŋa", token_type="utf8"))
    with pytest.raises(fl.FstlearnError, match="Do not mix"):
        fl.Grammar.from_fst(mixed)


def test_a_lost_table_of_many_words_is_refused():
    words = [f"w{number}" for number in range(120)]
    table = fl.Alphabet(tuple(words)).symbol_table()
    with pytest.raises(fl.FstlearnError, match="output labels are control characters"):
        fl.Grammar.from_fst(pynini.string_map(words, output_token_type=table))


def test_a_lost_symbol_table_is_refused():
    table = fl.Alphabet(("k", "æ", "t")).symbol_table()
    lexicon = pynini.cross("cat", pynini.accep("k æ t", token_type=table))
    with pytest.raises(fl.FstlearnError, match="symbol table is probably missing"):
        fl.Grammar.from_fst(lexicon)
    assert fl.Grammar.from_fst(lexicon.set_output_symbols(table))("cat") == "kæt"


@pytest.mark.parametrize("named", ["\u095b", "\u212b", "e\u0301", "\u1f71"])
def test_a_rule_applies_to_a_character_that_nfc_changes(named):
    rule = pynini.cdrewrite(pynini.cross(named, "x"), "", "", byte.BYTE.star)
    grammar, words = fl.Grammar.from_fst(rule), [f"a{named}b"] * 100
    assert grammar(words[0]) == rewrite.one_top_rewrite(words[0], rule) == "axb"
    assert grammar.apply_all(words) == ["axb"] * 100


@pytest.mark.parametrize(
    "sigma", [byte.BYTE, pynini.union(*"aeé ʃ語\u0301"), pynini.union(*"aeéʃ")]
)
@pytest.mark.parametrize("changed", ["e", "\u0301", "é"])
def test_a_byte_machine_answers_as_its_model_does_before_it_is_analysed(sigma, changed):
    rule = pynini.cdrewrite(
        pynini.cross(changed, pynini.accep("ʃé", weight=1)), "a", "", sigma.star
    )
    grammar = fl.Grammar.from_fst(rule)
    model = pickle.loads(pickle.dumps(fl.Grammar.from_fst(rule)))
    words = ["aeʃ", "ʃ", *["aé"] * (changed != "\u0301")]
    assert list(map(grammar, words)) == grammar.apply_all(words) == list(map(model, words))
    assert "built" not in vars(grammar.cascade)
    rng = random.Random(0)
    words = ["".join(rng.choices("aaeeé ʃ語\u0301", k=rng.randrange(5))) for _ in range(200)]
    assert (
        grammar.apply_all(words) == model.apply_all(words) == list(map(partial(only, model), words))
    )
    assert grammar.outputs_all(words * 5) == model.outputs_all(words * 5)


def test_a_byte_machine_has_probabilities_for_outputs_beyond_ascii():
    grammar = fl.Grammar.from_fst(pynini.string_map([("s", "ʃ", "1"), ("s", "é", "1")]))
    chances = [grammar.probability("s", output) for output in ("ʃ", "é", "e\u0301", "Ã©")]
    assert chances == pytest.approx([0.5, 0.5, 0.5, 0])


def only(grammar, word):
    with suppress(fl.FstlearnError):
        return grammar(word)


@pytest.mark.parametrize(
    ("named", "word"),
    [
        ("\u0651\u064e", "ب\u0651\u064e"),  # Shadda and fatha as they are typed.
        ("\u05bc", "ב\u05bc\u05b7"),
        ("\u1100", "\u1100\u1161 x"),
        ("\u0bbe", "க\u0bc6\u0bbe"),
        ("\u0bbe", "க\u0bca"),
        ("e\u0301", "Gdańsk e\u0301 ǘ"),
    ],
)
def test_text_that_nfc_or_nfd_would_change_gets_the_machines_own_answer(named, word):
    changes = pynini.string_map([(named, "X"), ("x", "é")])
    rule = pynini.cdrewrite(changes, "", "", byte.BYTE.star)
    lazy, expected = fl.Grammar.from_fst(rule), (word @ rule).string()
    for grammar in (lazy, pickle.loads(pickle.dumps(fl.Grammar.from_fst(rule)))):
        assert grammar(word) == grammar.n_best(word)[0].form == expected
        assert grammar.probability(word, expected) == 1
        assert grammar.apply_all([word, "q\u0323\u0301"] * 500)[::2] == [expected] * 500
    assert "built" not in vars(lazy.cascade)


@pytest.mark.parametrize("tokens", ["byte", "utf8"])
def test_a_lexicon_may_have_marks_in_either_order_and_jamo(tokens):
    entries = {"ب\u0651\u064e": "1", "ت\u064e\u0651": "2", "\u1100\u1161": "3"}
    grammar = fl.Grammar.from_fst(pynini.string_map(entries.items(), "standard", tokens), tokens)
    words = [*entries, "ت\u0651\u064e"]
    assert list(map(grammar, words)) == grammar.apply_all(words * 500)[:4] == [*"1232"]
    assert grammar.with_pass_through()(" ".join(words)) == "1 2 3 2"


def test_showing_a_large_lexicon_or_giving_it_odd_words_does_not_analyse_it():
    numbers = [(f"{number}é", str(number), "1") for number in range(1500)]
    grammar = fl.Grammar.from_fst(pynini.string_map(numbers))
    assert "states" in repr(grammar)
    assert grammar._repr_svg_() is None
    words = ["12e\u0301", "1 2", "1 q", "語"] * 300
    assert grammar.outputs_all(words) == [["12"], [], None, None] * 300
    assert "built" not in vars(grammar.cascade)


@pytest.mark.parametrize("tokens", ["byte", "utf8"])
def test_a_large_lexicon_is_composed_as_it_is(monkeypatch, tokens):
    entries = [("cat", "kæt+z"), ("dog", "dɔɡ+z"), ("bus", "bʌs")]
    rules = fl.parse_rules("z -> s / [-voice] + _\n+ -> 0")
    monkeypatch.setattr(text_cascade, "_STATES_QUICKLY_ANALYSED", 0)
    lexicon = pynini.string_map(entries, input_token_type=tokens, output_token_type=tokens)
    both = fl.compose(lexicon, rules, token_type=tokens)
    fst = both.to_fst(tokens)
    assert "built" not in vars(both.cascade)
    assert [(word @ fst).string(tokens) for word, _ in entries] == ["kæts", "dɔɡz", "bʌs"]
    assert fl.equivalent(both, fst, tokens)


@pytest.mark.parametrize(
    ("rules", "outputs"),
    [
        ("segments: a t d\nd -> t / _ #", {"Dad, ad!": "Dat, at!", "": "", "? ": "? ", "d": "t"}),
        ("d -> t / _ #", {"Bad, ẽd 2d!": "Bat, ẽt 2t!", "ad ad": "at at"}),
        ("segments: AE T D\nD -> T / _ #", {"AE D , D AE D": "AE T , D AE T", "DD D": "DD T"}),
    ],
)
def test_passing_through_is_alike_in_apply_export_and_python(tmp_path, cli, rules, outputs):
    (path := tmp_path / "final.rules").write_text(rules, encoding="utf-8")
    grammar, expected = fl.read_rules(path).with_pass_through(), list(outputs.values())
    assert list(map(grammar, outputs)) == grammar.apply_all(outputs) == expected
    assert [grammar.outputs(word) for word in outputs] == [[output] for output in expected]
    assert cli("apply", path, *outputs, "--pass-through").stdout.splitlines() == expected
    cli("export", path, "--pass-through", "-o", tmp_path / "final.fst")
    fst = pynini.Fst.read(tmp_path / "final.fst")
    assert [rewrite.one_top_rewrite(word, fst) for word in outputs] == expected
    grammar.save(tmp_path / "final.fstl")
    assert fl.load(tmp_path / "final.fstl").apply_all(outputs) == expected


@pytest.mark.parametrize("copies", [1, 1000])
def test_a_lexicon_may_spell_a_letter_in_two_ways(copies):
    lexicon = pynini.string_map([("caf\xe9", "1"), ("ne\u0301", "2"), ("ne\u0301e", "3")])
    grammar, words = fl.Grammar.from_fst(lexicon), ["cafe\u0301", "ne\u0301", "ce\u0301"] * copies
    assert grammar.apply_all(words) == ["1", "2", None] * copies
    assert grammar.outputs_all(words) == [["1"], ["2"], []] * copies


def test_what_passes_is_kept_apart_from_spaced_outputs():
    phones = fl.Alphabet(("AE1", "KS")).symbol_table()
    reading = pynini.string_map([("a", "AE1"), ("x", "KS"), ("h", "")], output_token_type=phones)
    grammar = fl.Grammar.from_fst(reading.star.set_output_symbols(phones)).with_pass_through()
    outputs = {"TAax!": "TA AE1 KS !", "ax a": "AE1 KS   AE1", "h-": " -", "ax": "AE1 KS"}
    assert grammar.apply_all(outputs) == list(outputs.values())
    assert grammar.outputs_all(outputs) == [[output] for output in outputs.values()]
    assert [rewrite.one_top_rewrite(word, grammar.to_fst()) for word in outputs] == [
        *outputs.values()
    ]


def test_the_weights_of_stretches_add_up():
    grammar = fl.Grammar.from_fst(CHOICE).with_pass_through()
    assert grammar("a, a") == "y, y"
    assert grammar.outputs("a-a", 5, weights=True)[3:] == [("zz-zz", 1), ("x-y", 2.5)]
    assert grammar.outputs("a-a a") == fl.Grammar.from_fst(grammar.to_fst()).outputs("a-a a")
    assert grammar.outputs(("a", "-", "a"), 2) == [("y", "-", "y"), ("y", "-", "z", "z")]
    assert grammar.outputs("a-aa-a") == []


def test_a_bare_pynini_machine_can_be_exported(tmp_path):
    fl.export(pynini.cross("é", "e"), tmp_path / "a.att", dialect="foma")
    assert fl.open_grammar(tmp_path / "a.att", dialect="foma")("é") == "e"
