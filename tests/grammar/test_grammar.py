import gzip
import json
import pickle
from itertools import product

import pynini
import pytest

import fstlearn as fl
from fstlearn.machines.subsequential import Subsequential

SYMBOLS = ("[", "]", "\\", "a", "t", "tʃ", "ə̃", "ʃ")


def doubling(spaced, right_to_left=False):
    """Write a segment twice after a, drop ʃ, and end every word with t."""
    alphabet = fl.Alphabet(SYMBOLS, spaced)
    a, t, sh = map(alphabet.label, "atʃ")
    machine = Subsequential.explore(
        False,
        range(1, len(SYMBOLS) + 1),
        lambda after_a, label: ([label] * (label != sh) * (1 + after_a), label == a),
        lambda _: [t],
    )
    return fl.Grammar(machine, alphabet, alphabet, right_to_left=right_to_left)


def test_a_word_comes_back_in_its_own_form():
    grammar = doubling(None)
    words = ["atʃ", "a t ʃ", ("a", "tʃ"), "x"]
    expected = ["atʃtʃt", "a t t t", ("a", "tʃ", "tʃ", "t"), None]
    assert [grammar(word) for word in words[:3]] == expected[:3]
    assert grammar.apply_all(words * 40) == expected * 40
    assert grammar.apply_all(words * 3000) == expected * 3000
    assert grammar.apply_all([["a"], "t"] * 5000) == [("a", "t"), "tt"] * 5000
    assert doubling(True)("atʃ") == "a tʃ tʃ t"
    assert doubling(False, right_to_left=True)("[a") == "t[[a"


@pytest.mark.parametrize("right_to_left", [False, True])
@pytest.mark.parametrize("spaced", [False, True, None])
@pytest.mark.parametrize("token_type", ["byte", "utf8"])
def test_a_text_machine_takes_and_gives_the_grammars_strings(token_type, spaced, right_to_left):
    grammar = doubling(spaced, right_to_left)
    fst = grammar.to_fst(token_type)
    gaps = {False: [""], True: [" "], None: ["", " "]}[spaced]
    for gap, length in product(gaps, range(4)):
        for word in map(gap.join, product(SYMBOLS, repeat=length)):
            lattice = pynini.accep(pynini.escape(word), token_type=token_type) @ fst
            assert list(lattice.paths(output_token_type=token_type).ostrings()) == [grammar(word)]


def test_a_users_symbol_table():
    table = pynini.SymbolTable()
    for symbol in ("<eps>", "other", "tʃ", "a"):
        table.add_symbol(symbol)
    with pytest.raises(fl.FstlearnError, match="lacks 't'"):
        doubling(None).to_fst(table)
    table.add_symbol("t")
    lattice = pynini.accep("a tʃ", token_type=table) @ doubling(None).to_fst(table)
    assert lattice.string(table) == "a tʃ tʃ t"


def test_a_relation_lists_its_outputs_and_refuses_to_choose():
    optional = fl.Grammar.from_fst(pynini.union("a", pynini.cross("a", "b")).closure())
    assert optional.outputs("aa") == ["aa", "ab", "ba", "bb"]
    assert optional.apply_all(["a", ""]) == [None, ""]
    with pytest.raises(fl.FstlearnError, match="several outputs"):
        optional("a")
    endless = fl.Grammar.from_fst(pynini.cross("a", pynini.closure("b")))
    assert endless.outputs("a", limit=3) == ["", "b", "bb"]
    with pytest.raises(fl.FstlearnError, match="infinitely many"):
        endless.outputs("a")


def test_a_grammar_is_immutable():
    grammar = doubling(None)
    grammar.fst.delete_states()
    assert grammar.fst.num_states() > 0
    with pytest.raises(AttributeError):
        grammar.description = "changed"


def test_saving_and_pickling_keep_the_whole_grammar(tmp_path, grammars):
    pairs = fl.read_pairs(grammars / "english" / "pairs.tsv")
    grammar = fl.learn([*pairs, ("fʊt+z", "fit")])
    grammar.save(tmp_path / "model.fstl")
    assert grammar.exceptions
    for copy in (fl.load(tmp_path / "model.fstl"), pickle.loads(pickle.dumps(grammar))):
        assert (str(copy), copy.exceptions) == (str(grammar), grammar.exceptions)
        assert (copy.machine, copy.features) == (grammar.machine, grammar.features)


def test_a_damaged_or_foreign_file_is_refused(tmp_path):
    path = tmp_path / "model.fstl"
    doubling(None).save(path)
    whole = path.read_bytes()
    document = json.loads(gzip.decompress(whole))
    newer = json.dumps(document | {"version": 99})
    document["model"]["machines"][0]["target"][0] = 10**6
    for content, message in [
        (whole[:-5], "truncated"),
        (pickle.dumps({}), "not an fstlearn model"),
        (gzip.compress(b"[1]"), "not an fstlearn model"),
        (gzip.compress(newer.encode()), "Upgrade"),
        (gzip.compress(json.dumps(document).encode()), "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(fl.FstlearnError, match=message):
            fl.load(path)


@pytest.mark.parametrize("tokens", ["byte", "utf8", "segments"])
def test_every_export_reads_back_in_bare_openfst(tmp_path, tokens):
    import pywrapfst

    grammar = doubling(True)
    for suffix in ("fst", "far", "att"):
        fl.export(grammar, tmp_path / f"g.{suffix}", tokens)
    tables = [pynini.SymbolTable.read_text(str(tmp_path / f"g.{s}syms")) for s in "io"]
    compiler = pywrapfst.Compiler(isymbols=tables[0], osymbols=tables[1])
    compiler.write((tmp_path / "g.att").read_text(encoding="utf-8"))
    token_type = grammar.fst.input_symbols() if tokens == "segments" else tokens
    for fst in (
        pynini.Fst.read(str(tmp_path / "g.fst")),
        pynini.Far(str(tmp_path / "g.far"))["g"],
        pynini.Fst.from_pywrapfst(compiler.compile()),
    ):
        assert (pynini.accep("a ə̃", token_type=token_type) @ fst).string(token_type) == "a ə̃ ə̃ t"


def test_evaluation_counts_distinct_pairs_beside_copying():
    pairs = [("t", "tt"), ("t", "tt"), ("a", "a"), ("x", "x"), ("ʃ", "t")]
    score = fl.evaluate(doubling(None), pairs)
    assert (score.pairs, score.accuracy, score.copy_accuracy) == (4, 0.5, 0.5)
    assert (score.segment_error_rate, score.copy_segment_error_rate) == (2 / 5, 2 / 5)
    assert [error.actual for error in score.errors] == [("a", "t"), None]


def test_rules_with_no_declared_segments_compose_with_a_boundary_that_they_never_mention():
    rules = fl.parse_rules("t -> d / d _")
    assert fl.compose(pynini.accep("ad+ta"), rules)("ad+ta") == rules("ad+ta") == "ad+da"
