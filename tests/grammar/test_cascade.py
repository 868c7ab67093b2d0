"""A grammar as a cascade: its rules, its probabilities, and its machines one by one."""

import math
import pickle
from collections import Counter
from itertools import product
from random import Random

import pynini
import pytest

import fstlearn as fl
from fstlearn.base import limits
from fstlearn.grammar.cascade import Cascade
from fstlearn.machines.transducer import Transducer
from fstlearn.rules import all_outputs

CONSONANTS = ["p", "t", "k", "s", "tʃ", "ʃ", "m", "n", "l", "r"]


def through(machines, word, token_type="byte"):
    lattice = pynini.accep(word, token_type=token_type)
    for machine in machines:
        lattice @= machine
    return pynini.shortestpath(lattice).string(token_type)


@pytest.fixture
def fifty(monkeypatch):
    """Each rule remembers something else, so that one machine would be huge."""
    monkeypatch.setattr(limits, "CASCADE_ARCS", 5000)
    random = Random(0)
    rule = "{0} -> {1} / {2} _ (tier {{{0}, {2}, {3}}})"
    rules = [rule.format(*random.sample(CONSONANTS, 4)) for _ in range(49)]
    text = "\n".join([*rules, "a -> ∅ / _ #", f"segments: a {' '.join(CONSONANTS)}"])
    words = [tuple(random.choices([*CONSONANTS, "a"], k=7)) for _ in range(15)]
    return fl.parse_rules(text), words


def test_fifty_rules_apply_and_invert_without_being_composed(fifty):
    grammar, words = fifty
    for word, output in zip(words, grammar.apply_all(words), strict=True):
        assert {output} == {grammar(word)} == all_outputs(grammar.rules, word)
        assert grammar.underlying_forms(output, [word]) == [word]
        assert {grammar(form) for form in grammar.underlying_forms(output, limit=5)} == {output}
    assert grammar.kind == "undecided"
    with pytest.raises(fl.BudgetError, match="to_cascade"):
        grammar.to_fst()


@pytest.mark.parametrize("token_type", ["byte", "utf8", "table"])
def test_bare_pynini_gets_the_same_answers_from_the_cascade(fifty, token_type):
    grammar, words = fifty
    gaps = ["", " "]
    if token_type == "table":
        token_type, gaps = fl.Alphabet(("x", *reversed(CONSONANTS), "a")).symbol_table(), [" "]
    machines = grammar.to_cascade(token_type)
    assert len(machines) == len(grammar.rules) == 50
    for gap, word in product(gaps, words):
        assert through(machines, gap.join(word), token_type) == grammar(gap.join(word))


def test_a_cascade_is_saved_exported_and_composed_as_it_is(fifty, tmp_path):
    grammar, words = fifty
    texts = list(map(" ".join, words))
    grammar.save(tmp_path / "g.fstl")
    fl.export(grammar, tmp_path / "g.far")
    assert [name for name, _ in pynini.Far(str(tmp_path / "g.far"))][::49] == [
        "g.01-of-50",
        "g.50-of-50",
    ]
    for copy in (
        fl.load(tmp_path / "g.fstl"),
        pickle.loads(pickle.dumps(grammar)),
        fl.open_grammar(tmp_path / "g.far"),
        fl.compose(grammar, fl.parse_rules(f"segments: a {' '.join(CONSONANTS)}")),
        grammar.inverse().inverse(),
    ):
        assert copy.apply_all(texts) == grammar.apply_all(texts)
    lexicon = {str(number): text for number, text in enumerate(texts)}
    both = fl.compose(pynini.string_map(lexicon.items()), grammar)
    assert both.apply_all(lexicon) == grammar.apply_all(texts)


def test_an_archive_has_one_member_unless_the_cascade_is_asked_for(tmp_path, cli):
    (tmp_path / "g.rules").write_text("a -> b\nb -> c / _ #\nsegments: a b c")
    for options, names in [([], ["g"]), (["--cascade"], ["g.1-of-2", "g.2-of-2"])]:
        assert (
            cli("export", tmp_path / "g.rules", "-o", tmp_path / "g.far", *options).exit_code == 0
        )
        assert [name for name, _ in pynini.Far(str(tmp_path / "g.far"))] == names
        assert fl.open_grammar(tmp_path / "g.far")("aba") == "bbc"
    with pytest.raises(fl.FstlearnError, match="Only an archive"):
        fl.export(fl.read_rules(tmp_path / "g.rules"), tmp_path / "g.fst", cascade=True)


def test_a_learned_grammar_has_its_rules_and_says_which_applied(grammars, tmp_path):
    learned = fl.learn(fl.read_pairs(grammars / "english" / "pairs.tsv"))
    learned.save(tmp_path / "english.fstl")
    for grammar in (learned, fl.load(tmp_path / "english.fstl")):
        assert [f"    {rule}" for rule in grammar.rules] == str(grammar).split("\n")[1:6]
        [(applied, form)] = grammar.derivation("kæt+z")
        assert (applied, form) == (f"in parallel: + -> ∅; {grammar.rules[-1]}", "kæts")
    assert fl.learn([("a", "b")], "ostia").rules == ()


def test_each_rule_reads_back_with_its_direction():
    texts = ["a a -> b (right-to-left)", "a -> b / _ b (output)"]
    rules = fl.parse_rules("Pairs: " + "\n".join(texts)).rules
    assert list(map(str, rules)) == texts
    assert rules[0].name == "Pairs"


def scored_pairs(sums):
    """Write aligned pairs, score them with two acceptors, and spell the outputs."""
    letters, pairs = fl.Alphabet(("a", "b")), fl.Alphabet(("a:a", "a:b", "a:", "b:b"))

    def machine(arcs, inputs, outputs):
        fst = pynini.Fst()
        fst.add_states(2)
        for source, read, written, weight, target in arcs:
            labels = inputs.labels[read], outputs.labels.get(written, 0)
            fst.add_arc(source, pynini.Arc(*labels, weight, target))
        return Transducer(fst.set_start(0).set_final(0).set_final(1), inputs, outputs)

    costs = {"a:a": 1.0, "a:b": 2.0, "a:": 1.25, "b:b": 0.0}
    twice = [(s, p, p, 3.0 * s * (p == "a:"), int(p == "a:")) for s in (0, 1) for p in pairs]
    machines = [
        machine([(0, p[0], p, 0, 0) for p in pairs], letters, pairs),
        machine([(0, p, p, cost, 0) for p, cost in costs.items()], pairs, pairs),
        machine(twice, pairs, pairs),
        machine([(0, p, p[2:], 0, 0) for p in pairs], pairs, letters),
    ]
    worths = Counter()
    for first, second in product(["a:a", "a:b", "a:"], repeat=2):
        worth = math.exp(-costs[first] - costs[second] - 3 * (first == second == "a:"))
        output = first[2:] + second[2:]
        worths[output] = worths[output] + worth if sums else max(worths[output], worth)
    chances = {output: worth / worths.total() for output, worth in worths.items()}
    return fl.Grammar(Cascade.of(*machines, sums=sums)), chances


@pytest.mark.parametrize(("sums", "best"), [(False, "aa"), (True, "a")])
def test_weighted_acceptors_between_alphabets_of_their_own(sums, best, tmp_path):
    grammar, chances = scored_pairs(sums)
    grammar.save(tmp_path / "g.fstl")
    identity = fl.parse_rules("segments: a b")
    for copy in (
        grammar,
        fl.load(tmp_path / "g.fstl"),
        identity @ grammar @ identity,
        grammar.inverse().inverse(),
        fl.Grammar.from_fst(grammar.to_cascade(), sums_paths=sums),
    ):
        assert (copy("aa"), copy.outputs("aa")[0], copy.sums_paths) == (best, best, sums)
        assert dict(copy.n_best("aa")) == pytest.approx(chances)
        assert copy.probability("aa", "ab") == pytest.approx(chances["ab"])
    assert grammar.sample("aa", 2000, seed=0).count(best) / 2000 == pytest.approx(
        chances[best], abs=0.03
    )
    assert through(grammar.to_cascade(), "aa") == through([grammar.to_fst()], "aa") == "aa"


def test_maxent_keeps_its_probabilities_when_composed(grammars):
    system = fl.ot.load_system(grammars / "cv_syllables" / "system.toml")
    grammar = fl.maxent.grammar(system, {name: 3 + n / 7 for n, name in enumerate(system.names)})
    both = grammar @ fl.parse_rules("segments: p t a e")
    for word in ("ttt", "att", "aap"):
        assert dict(both.n_best(word, 1)) == pytest.approx(dict(grammar.n_best(word, 1)))
    assert both.to_fst().arc_type() == "standard"
    assert grammar.inverse().sums_paths


def test_with_no_weights_all_outputs_are_as_likely():
    optional = fl.parse_rules("a -> ∅ (optional)\nsegments: a t ʃ tʃ")
    assert dict(optional.n_best("aa")) == pytest.approx(dict.fromkeys(["", "a", "aa"], 1 / 3))
    assert optional.probability("taʃ", "tʃ") == pytest.approx(1 / 2)
    function = fl.parse_rules("d -> t / _ #")
    assert function.n_best(("ẽ", "d")) == [(("ẽ", "t"), 1.0)]
    assert (function.sample("ẽd", 2), function.probability("ẽd", "õt")) == (["ẽt", "ẽt"], 0)
    endless = fl.Grammar.from_fst(pynini.cross("a", pynini.closure("b")))
    with pytest.raises(fl.FstlearnError, match="no finite sum"):
        endless.n_best("a")
