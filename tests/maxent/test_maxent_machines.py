import math
import pickle
from collections import Counter, defaultdict
from functools import cache
from itertools import product

import numpy as np
import pynini
import pytest

import fstlearn as fl
from fstlearn import maxent, ot
from fstlearn.ot.tableaux.tableau import Tableau
from tests.maxent.helpers import finite_differences

EDITS = """
segments = "t a"
[gen]
delete = true
insert = "a"
[constraints]
"*tt" = { ban = "t t" }
Max = { max = "[]" }
Dep = { dep = "[]" }
"""
WEIGHTS = {"*tt": 2.0, "Max": 0.4, "Dep": 3.0}
PAIRS = [("tt", "tat", 5), ("tt", "t", 9), ("tt", "tt", 2), ("ta", "ta", 30), ("aa", "a", 4)]


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    path = tmp_path_factory.mktemp("edits") / "system.toml"
    path.write_text(EDITS)
    return ot.load_system(path)


@cache
def enumerate_candidates(word, longest_run=7):
    """Every way to delete segments and to insert runs of a: (output, violations)."""
    found = []
    for kept in product((0, 1), repeat=len(word)):
        for runs in product(range(longest_run + 1), repeat=sum(kept) + 1):
            letters = ["", *(letter for letter, keep in zip(word, kept, strict=True) if keep)]
            output = "".join(letter + "a" * run for letter, run in zip(letters, runs, strict=True))
            clusters = sum(output[n : n + 2] == "tt" for n in range(len(output)))
            found.append((output, (clusters, len(word) - sum(kept), sum(runs))))
    return found


def by_enumeration(word, weights):
    sums = defaultdict(float)
    for output, violations in enumerate_candidates(word):
        sums[output] += math.exp(-np.dot(violations, weights))
    total = sum(sums.values())
    return {output: term / total for output, term in sums.items()}


def test_infinite_sums_and_their_derivatives_agree_with_enumeration(system):
    def plain(weights):
        return sum(n * math.log(by_enumeration(word, weights)[out]) for word, out, n in PAIRS)

    likelihood, weights = maxent.PairData(system, PAIRS).likelihood, np.array([1.0, -0.3, 3.0])
    value, gradient = likelihood(weights)
    assert value == pytest.approx(plain(weights))
    assert gradient == pytest.approx(finite_differences(plain, weights), abs=1e-5)
    curvature = finite_differences(lambda w: likelihood(w)[1], weights)
    assert likelihood.information(weights) == pytest.approx(-curvature, abs=1e-5)


def test_fitting_on_the_machine_equals_fitting_on_enumerated_tableaux(system):
    tableaux = []
    for word in dict.fromkeys(word for word, *_ in PAIRS):
        outputs, violations = zip(*enumerate_candidates(word), strict=True)
        counts = Counter({out: n for source, out, n in PAIRS if source == word})
        frequencies, parses = [counts[out] for out in outputs], map(str, range(len(outputs)))
        tableaux.append(Tableau(word, WEIGHTS, outputs, violations, frequencies, hidden=parses))
    listed, fit = maxent.fit(tableaux), maxent.fit_pairs(system, PAIRS)
    assert fit.converged
    assert fit.weights == pytest.approx(listed.weights, abs=1e-3)
    assert fit.standard_errors == pytest.approx(listed.standard_errors, abs=1e-3)
    assert fit.grammar.probability("tt", "tat") == pytest.approx(fit.predictions[0].predicted)
    assert pickle.loads(pickle.dumps(fit)).weights == fit.weights


def test_unbounded_weights_are_named_on_machines(system):
    fit = maxent.fit_pairs(system, [("tt", "tt"), ("tt", "t"), ("a", "a"), ("a", "a"), ("a", "")])
    assert fit.unbounded == ("Dep",)


@pytest.mark.parametrize("word", ["", "tt", "att", "aaa"])
def test_n_best_sums_alignments(system, word):
    expected = by_enumeration(word, list(WEIGHTS.values()))
    best = maxent.grammar(system, WEIGHTS).n_best(word, 6)
    assert [p for _, p in best] == pytest.approx(sorted(expected.values(), reverse=True)[:6])
    assert [p for _, p in best] == pytest.approx([expected[form] for form, _ in best])


def test_the_best_output_is_not_the_best_path(system):
    grammar = maxent.grammar(system, WEIGHTS)
    path = pynini.shortestpath(pynini.accep("aaa") @ grammar.to_fst())
    assert (path.string(), grammar("aaa"), grammar(("a",) * 3)) == ("aaa", "aa", ("a", "a"))


@pytest.mark.parametrize("arc_type", ["standard", "log"])
def test_arcs_carry_harmony(system, arc_type):
    fst = maxent.grammar(system, WEIGHTS).to_fst("utf8", arc_type=arc_type)
    word, output = (pynini.accep(text, arc_type=arc_type) for text in ("aaa", "aa"))
    paths = word @ fst @ output
    assert fst.arc_type() == arc_type
    terms = [np.dot(v, [2, 0.4, 3]) for out, v in enumerate_candidates("aaa") if out == "aa"]
    expected = min(terms) if arc_type == "standard" else -np.logaddexp.reduce(np.negative(terms))
    total = pynini.shortestdistance(paths, reverse=True)[paths.start()]
    assert float(total) == pytest.approx(expected, abs=1e-4)


def test_samples_follow_the_probabilities(system):
    grammar = maxent.grammar(system, WEIGHTS)
    drawn = Counter(grammar.sample("att", 20_000, seed=1))
    for form, probability in by_enumeration("att", list(WEIGHTS.values())).items():
        assert drawn[form] / 20_000 == pytest.approx(probability, abs=0.01)
    assert grammar.sample("att", 5, seed=2) == grammar.sample("att", 5, seed=2)


def test_divergence_is_refused_exactly_at_the_threshold():
    # With two insertable segments, the sum is a geometric series in 2 exp(-w).
    system = ot.System("t a", [ot.Dep("Dep")], gen=ot.Gen(insert="t a"))
    near = maxent.grammar(system, {"Dep": math.log(2) + 0.001})
    assert near.probability("", "") == pytest.approx(1 - math.exp(-0.001))
    for weight in (math.log(2) - 0.001, math.log(2), 0, -1):
        with pytest.raises(fl.FstlearnError, match="diverges"):
            maxent.grammar(system, {"Dep": weight})
    with pytest.raises(fl.FstlearnError, match="diverges"):
        maxent.predict(maxent.PairData(system, [("", "t")]), {"Dep": 0.5})
    long_outputs = maxent.fit_pairs(system, [("", "ta" * 10)])
    assert long_outputs.weights["Dep"] == pytest.approx(math.log(2 * 21 / 20))


def test_high_weights_and_long_words_do_not_underflow(system):
    grammar = maxent.grammar(system, {"*tt": 900, "Max": 900, "Dep": 800})
    assert grammar.n_best("t" * 60, 1) == [("ta" * 59 + "t", pytest.approx(1))]


def test_a_flat_distribution_is_searched_quickly(grammars):
    system = ot.load_system(grammars / "harmony_palatalization" / "system.toml")
    flat = maxent.grammar(system, dict.fromkeys(system.names, 0))
    assert [p * 8**10 for _, p in flat.n_best("is" * 10, 3)] == pytest.approx([1] * 3)
    assert flat("is") == min(flat.outputs("is")) == flat.n_best("is", 1)[0].form


def test_saves_and_pickles_whole(system, tmp_path):
    grammar = maxent.grammar(system, WEIGHTS, "log")
    grammar.save(tmp_path / "model.fstl")
    for copy in (fl.load(tmp_path / "model.fstl"), pickle.loads(pickle.dumps(grammar))):
        assert (copy.kind, copy.fst.arc_type(), copy.weights) == ("weighted", "log", WEIGHTS)
        assert copy.n_best("att") == grammar.n_best("att")


def test_a_pair_that_gen_cannot_make_is_named(system):
    with pytest.raises(fl.FstlearnError, match="GEN cannot make 'tt' from 'ta'"):
        maxent.fit_pairs(system, [("ta", "tt")])


def test_pairs_may_come_in_any_order_and_outputs_may_have_dots_or_be_empty(grammars):
    system = ot.load_system(grammars / "cv_syllables" / "system.toml")
    pairs = [("pat", "pa.te", 3), ("t", "∅", 2), ("pat", "pa", 1), ("t", "te", 2)]
    fit = maxent.fit_pairs(system, pairs, sigma=10)
    for one in fit.predictions:
        assert one.observed == {"pa.te": 0.75, "pa": 0.25, "": 0.5, "te": 0.5}[one.output]
        expected = fit.grammar.probability(one.input, one.output.replace(".", ""))
        assert one.predicted == pytest.approx(expected, abs=0.01 if "." in one.output else 1e-9)
