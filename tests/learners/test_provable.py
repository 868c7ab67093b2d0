"""Draw a target of a learner's class, make a sufficient sample, and get the target back."""

import pickle
import random
import re
import subprocess
import sys

import pynini
import pytest

import fstlearn as fl
from fstlearn.base import limits
from fstlearn.bench import Characteristic, random_target
from fstlearn.learners import sample
from fstlearn.learners.merging import folding
from tests.learners.textbook import strings, textbook_ostia

both_directions = pytest.mark.parametrize("right_to_left", [False, True])


def target_of(kind, seed, right_to_left, **size):
    return random_target(kind, alphabet_size=3, right_to_left=right_to_left, seed=seed, **size)


def sample_of(grammar, longest):
    words = strings("abc", longest)
    return list(zip(words, grammar.apply_all(words), strict=True))


@both_directions
@pytest.mark.parametrize("seed", range(10))
def test_ostia_identifies_subsequential_functions(seed, right_to_left):
    target = target_of("subsequential", seed, right_to_left, states=2 + seed)
    learned = fl.learn(Characteristic().draw(target).train, "ostia", right_to_left=right_to_left)
    assert (learned.machine, learned.right_to_left) == (target.grammar.machine, right_to_left)


@both_directions
@pytest.mark.parametrize(
    ("learner", "kinds"),
    [
        ("isl", ["isl", "input-tsl"]),
        ("osl", ["osl", "output-tsl"]),
        ("sosfia", ["isl", "input-tsl"]),
    ],
)
@pytest.mark.parametrize(("k", "has_tier"), [(1, False), (2, False), (3, False), (2, True)])
def test_local_learners_identify_their_class(learner, kinds, k, has_tier, right_to_left):
    for seed in range(2):
        target, options = target_of(kinds[has_tier], seed, right_to_left, k=k), {}
        if has_tier:
            name = "right_" * right_to_left + kinds[1].replace("-", "_")
            options["tier"] = target.report.verdict(name).tier
        pairs = Characteristic().draw(target).train
        for given in (k, None):
            learned = fl.learn(pairs, learner, k=given, right_to_left=right_to_left, **options)
            assert learned.machine == target.grammar.machine
            assert learned.k <= k


@pytest.mark.parametrize("learner", ["isl", "osl", "sosfia"])
def test_a_wider_window_on_a_tier(learner):
    pairs = [(word, re.sub("(da*da*)t", r"\1x", word)) for word in strings("adt", 5)]
    grammar = fl.learn(pairs, learner, tier="[-syl]")
    assert (grammar.k, grammar("tdaaaaadaaaaatdat")) == (3, "tdaaaaadaaaaaxdat")


@pytest.mark.parametrize("learner", ["ostia", "isl", "osl", "sosfia"])
def test_a_large_sample_counts_to_its_last_pair(learner, monkeypatch):
    monkeypatch.setattr(sample, "_BATCH", 1000)
    pairs = [(word, word.replace("at", "ad")) for word in strings("adt", 8)]
    assert fl.learn(pairs, learner).num_states == 2
    pairs[-1] = "t" * 8, "t" * 7 + "d"
    outputs = fl.learn(pairs, learner).apply_all([word for word, _ in pairs])
    assert outputs == [output for _, output in pairs]


@pytest.mark.parametrize(("old", "new", "k"), [("t", "d", 1), ("dt", "dd", 2), ("atd", "add", 3)])
@pytest.mark.parametrize("learner", ["isl", "sosfia"])
def test_finds_the_least_k(learner, old, new, k):
    grammar = fl.learn([(word, word.replace(old, new)) for word in strings("adt", 6)], learner)
    assert grammar.k == k
    assert f"k = {k}" in str(grammar)


@pytest.mark.parametrize("learner", ["ostia", "isl", "osl", "sosfia"])
def test_the_sample_need_not_have_the_empty_word(learner):
    pairs = [(word, word.replace("at", "ad")) for word in strings("adt", 4)]
    assert fl.learn(pairs[1:], learner).machine == fl.learn(pairs, learner).machine


def acceptor(transitions, finals):
    fst = pynini.Fst()
    fst.add_states(1 + max(target for *_, target in transitions))
    for source, symbol, target in transitions:
        fst.add_arc(source, pynini.Arc(ord(symbol), ord(symbol), 0, target))
    for state in finals:
        fst.set_final(state)
    return fst.set_start(0)


@both_directions
@pytest.mark.parametrize("seed", range(8))
def test_sosfia_identifies_functions_on_any_structure(seed, right_to_left):
    target = target_of("subsequential", seed, right_to_left, states=5).grammar
    arcs = [(q, "abc"[label - 1], to) for q, label, _, to in target.machine.transitions()]
    fst = acceptor(arcs, range(5))
    for structure in (fst, fl.Grammar.from_fst(fst), target):
        options = {"structure": structure, "right_to_left": right_to_left}
        assert fl.learn(sample_of(target, 6), "sosfia", **options).machine == target.machine


def test_a_structure_may_spell_out_its_delimiters():
    table = pynini.SymbolTable()
    for symbol in ["<eps>", "⋊", "⋉", "a"]:
        table.add_symbol(symbol)
    arcs = [(0, "\1", 1), (1, "\3", 2), (2, "\3", 1), (1, "\2", 3), (2, "\2", 3)]
    parity = acceptor(arcs, [3]).set_input_symbols(table)
    pairs = [("a" * n, "a" * n + "b" * (n % 2)) for n in range(4)]
    assert fl.learn(pairs, "sosfia", structure=parity)("a" * 9) == "a" * 9 + "b"


@both_directions
@pytest.mark.parametrize("seed", range(8))
def test_ostia_with_a_domain_identifies_partial_functions(seed, right_to_left):
    total = target_of("subsequential", seed, right_to_left, states=2).grammar
    domain = (pynini.union("ab", "c").star + pynini.accep("a").ques).optimize()
    words = [word for word in strings("abc", 9) if re.fullmatch("(ab|c)*a?", word)]
    pairs = list(zip(words, total.apply_all(words), strict=True))
    learned = fl.learn(pairs, "ostia", domain=domain, right_to_left=right_to_left)
    for word in [*strings("abc", 4), "abccababcabccaba", "c" * 20]:
        assert learned.outputs(word) == ([total(word)] if (word @ domain).num_states() else [])


def test_a_byte_domain_may_spell_long_segments_with_spaces():
    pairs = [(" ".join(["tʃ", "a"] * n), " ".join(["ʃ", "a"] * n)) for n in range(1, 4)]
    grammar = fl.learn(pairs, "ostia", domain="tʃ a" + pynini.accep(" tʃ a").star)
    assert grammar.apply_all(["tʃ a " * 6, "a tʃ"]) == ["ʃ a " * 5 + "ʃ a", None]


def test_a_domain_does_not_spell_out_a_segment_that_its_table_has():
    table = fl.Alphabet(("t", "s", "ts")).symbol_table()
    domain = pynini.union(*(pynini.accep(s, token_type=table) for s in "ts")).star
    pairs = [(("t", "s"), ("t",)), (("ts",), ("s",))]
    with pytest.raises(fl.SampleError, match="does not accept the input 'ts'"):
        fl.learn(pairs, "ostia", domain=domain.set_input_symbols(table))


def arbitrary_pairs(seed):
    generator = random.Random(seed)
    words = generator.sample(strings("ab", 5), generator.randint(1, 20))
    if seed % 2:
        return [(word, word.replace("ab", "b").replace("bb", "bab")) for word in words]
    return [(word, "".join(generator.choices("ab", k=generator.randint(0, 3)))) for word in words]


@pytest.mark.parametrize("compiled", [False, True])
def test_ostia_makes_the_textbook_merges_on_any_sample(monkeypatch, compiled):
    monkeypatch.setattr(folding, "_runs_compiled", lambda *_: compiled)
    words = strings("ab", 6)
    for seed in range(40):
        initial, machine = textbook_ostia(arbitrary_pairs(seed))
        expected = []
        for word in words:
            text, state = initial, ""
            for symbol in f"{word}$":
                output, state = machine.get(state, {}).get(symbol, ("", None))
                text += output
            expected.append(None if state is None else text)
        assert fl.learn(arbitrary_pairs(seed), "ostia").apply_all(words) == expected


@both_directions
@pytest.mark.parametrize("learner", ["isl", "osl", "sosfia"])
def test_agrees_with_any_sample_or_names_pairs_from_it(learner, right_to_left):
    fitted = 0
    for seed in range(60):
        pairs = arbitrary_pairs(seed)
        try:
            grammar = fl.learn(pairs, learner, k=2 + seed % 3, right_to_left=right_to_left)
        except fl.SampleError as error:
            assert error.pairs
            assert set(error.pairs) <= set(pairs)
            assert not set(error.missing) & set(dict(pairs))
        else:
            fitted += 1
            assert [(word, grammar(word)) for word, _ in pairs] == pairs
    assert 0 < fitted < 60


@pytest.mark.parametrize("learner", ["isl", "sosfia"])
def test_adding_the_missing_strings_leads_to_the_target(learner):
    def delete(word):
        return word.replace("dt", "d")

    words = ["dtdtat", "tdtta", "attdt", "ddtd", "tatd"]
    with pytest.raises(fl.SampleError, match=r"it lacks 'a', 'd'") as caught:
        fl.learn([(word, delete(word)) for word in words], learner, k=2)
    words += caught.value.missing
    grammar = fl.learn([(word, delete(word)) for word in words], learner, k=2)
    assert grammar.apply_all(strings("adt", 6)) == list(map(delete, strings("adt", 6)))
    assert pickle.loads(pickle.dumps(caught.value)).missing == caught.value.missing


@pytest.mark.parametrize("learner", ["isl", "sosfia"])
def test_fits_a_sparse_lexicon_when_length_is_preserved(learner):
    generator = random.Random(0)
    words = ["".join(generator.choices("aeioumnptkbs", k=7)) for _ in range(700)]
    pairs = [(word, word.replace("np", "mp")) for word in words]
    grammar = fl.learn(pairs[:600], learner)
    assert (grammar.k, grammar.num_states) == (2, 2)
    assert grammar.apply_all(words) == [output for _, output in pairs]


def test_the_search_for_k_does_not_settle_for_a_word_list():
    generator = random.Random(0)
    words = ["".join(generator.choices("aeioumnptkbs", k=7)) for _ in range(200)]
    pairs = [(word, word[::-1]) for word in words]
    with pytest.raises(fl.SampleError, match="only memorizes the 200 pairs") as caught:
        fl.learn(pairs, "isl")
    assert caught.value.missing
    k = int(re.search(r"Give k = (\d+)", str(caught.value))[1])
    assert fl.learn(pairs, "isl", k=k).apply_all(words) == [output for _, output in pairs]


def test_the_empty_word_is_asked_for_when_all_outputs_begin_alike():
    pairs = [(word, "x" + word.replace("dt", "dd")) for word in strings("adt", 4)]
    for lacking, missing in ((pairs[1:], ("",)), (pairs, ())):
        with pytest.raises(fl.SampleError) as caught:
            fl.learn(lacking, "isl", k=1)
        assert caught.value.missing == missing


def test_says_when_the_function_is_outside_the_class():
    pairs = [(word, word.replace("dt", "dd")) for word in strings("adt", 5)]
    with pytest.raises(fl.SampleError, match="does not appear to be input strictly 1-local"):
        fl.learn(pairs, "isl", k=1)
    with pytest.raises(fl.SampleError, match="No k up to 6 fits"):
        fl.learn(pairs, "osl")


def test_a_tier_may_be_a_natural_class():
    def harmonize(word):
        vowels = [letter for letter in word if letter != "t"]
        return "".join(letter if letter == "t" else vowels[0] for letter in word)

    grammar = fl.learn([(w, harmonize(w)) for w in strings("iut", 4)], "osl", tier="[+syl]")
    assert (grammar.k, grammar("tuttttttiti")) == (2, "tuttttttutu")


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        ("isl", {"k": 0}, "k must be"),
        ("osl", {"k": "2"}, "k must be"),
        ("isl", {"tier": "q"}, "Unknown segment"),
        ("isl", {"tier": "[+nasal]"}, "No segment"),
        ("isl", {"tier": 3}, "A tier is"),
        ("ostia", {"domain": "ab"}, "must be a Grammar"),
        ("ostia", {"domain": pynini.Fst()}, "no start state"),
        ("ostia", {"domain": pynini.accep("a").star}, "does not accept the input 'ab'"),
        ("ostia", {"domain": pynini.accep("x"), "right_to_left": True}, "does not accept"),
        ("sosfia", {"structure": pynini.accep("a").star}, "does not accept the input 'ab'"),
        ("sosfia", {"structure": pynini.accep("a"), "k": 2}, "without k"),
    ],
)
def test_bad_options(learner, options, message):
    with pytest.raises(fl.FstlearnError, match=message):
        fl.learn([("a", "a"), ("ab", "b")], learner, **options)


def test_stops_at_its_budget(monkeypatch):
    monkeypatch.setattr(limits, "MERGED_ARCS", 3)
    with pytest.raises(fl.BudgetError, match="tree learner"):
        fl.learn(arbitrary_pairs(0), "ostia")


def test_the_command_passes_every_option(cli, grammars, tmp_path):
    pairs, model, machine = (
        grammars / "voicing_after_d" / "pairs.tsv",
        tmp_path / "model.fstl",
        tmp_path / "states.fst",
    )
    arcs = [(state, symbol, int(symbol == "d")) for state in (0, 1) for symbol in "adt"]
    acceptor(arcs, [0, 1]).write(machine)
    for options in (
        ["ostia", "--domain", machine],
        ["ostia", "--right-to-left"],
        ["isl", "--tier", "a d t"],
        ["sosfia", "-k", 2],
        ["sosfia", "--structure", machine],
    ):
        assert cli("learn", pairs, "-o", model, "--learner", *options).exit_code == 0
        assert fl.load(model)("tadttadta") == "taddtadda"
    refused = cli("learn", pairs, "--learner", "osl", "-k", 2)
    assert (refused.exit_code, refused.stderr.count("\n")) == (1, 1)


def test_a_small_job_or_a_small_target_does_not_load_numba():
    script = """
import itertools, sys, fstlearn as fl
words = ["".join(word) for n in range(9) for word in itertools.product("adt", repeat=n)]
pairs = [(word, word.replace("dt", "dd")) for word in words]
fl.learn(pairs[:500], "isl"), fl.learn(pairs, "isl", k=2), fl.learn(pairs, "ostia")
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
