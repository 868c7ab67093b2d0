"""EVAL, contenders and candidate machines, against brute force."""

import csv
import pickle
import random
from itertools import permutations

import numpy as np
import pynini
import pytest
from pynini.lib import byte

import fstlearn as fl
from fstlearn import ot
from fstlearn.base import limits
from fstlearn.machines.text.tokens import linear_fst
from fstlearn.ot.candidates import bounding
from fstlearn.ot.tableaux import ercs
from tests.ot import system_oracles as oracle


@pytest.fixture(scope="module")
def cv(grammars):
    return ot.load_system(grammars / "cv_syllables" / "system.toml")


@pytest.mark.parametrize("word", [*oracle.words("pa", 3), "tea"])
def test_cv_contenders_and_optima_equal_brute_force(cv, word):
    candidates = oracle.cv_candidates(word)
    winners = oracle.contenders(candidates)
    assert oracle.rows(cv.contenders(word)) == winners
    for order in permutations(range(5)):
        found = cv.optima(word, [cv.names[column] for column in order])
        assert oracle.rows(found) == oracle.best(winners, oracle.under_order(order))


def test_strata_and_weights_equal_brute_force(cv):
    draw = random.Random(0)
    for word in oracle.words("pa", 3):
        candidates = oracle.cv_candidates(word)
        pooled = oracle.best(candidates, lambda m: (m[0] + m[2], m[1] + m[3] + m[4]))
        assert cv.evaluate(word, "Onset, Max >> NoCoda, DepV, DepC") == oracle.outputs(pooled)
        for _ in range(3):
            tenths = [draw.randint(1, 6) for _ in cv.names]
            weights = {name: tenth / 10 for name, tenth in zip(cv.names, tenths, strict=True)}
            expected = oracle.best(candidates, lambda marks, w=tenths: np.dot(marks, w))
            assert cv.evaluate(word, weights) == oracle.outputs(expected)
            shown = cv.explain(word, weights).optima
            assert oracle.outputs((form, ()) for form in shown) == oracle.outputs(expected)


@pytest.mark.parametrize("seed", range(30))
def test_random_systems_equal_brute_force(seed):
    draw = random.Random(seed)
    case = oracle.RandomSystem(draw)
    for word in draw.sample(oracle.words("tdiu", case.longest), 3):
        winners = oracle.contenders(case.candidates(word))
        found = case.system.contenders(word)
        assert oracle.rows(found) == winners
        for candidate in found:
            assert case.violations([step[:2] for step in candidate.steps]) == candidate.violations
        order = draw.sample(range(len(case.counters)), len(case.counters))
        optima = case.system.optima(word, [case.system.names[column] for column in order])
        assert oracle.rows(optima) == oracle.best(winners, oracle.under_order(order))


@pytest.mark.parametrize("pairwise_cells", [0, 10**12])
def test_bounding_equals_the_test_on_finite_tableaux(monkeypatch, pairwise_cells):
    monkeypatch.setattr(bounding, "_MAX_PAIRWISE_CELLS", pairwise_cells)
    monkeypatch.setattr(bounding, "_pairwise_cells", 0)
    draw = np.random.default_rng(0)
    vectors = draw.multinomial(9, [1 / 7] * 7, 500) + (draw.random((500, 7)) < 0.1)
    vectors[:, 0] *= 1000
    groups = draw.integers(2, size=500)
    ranked, weighted = (bounding.survivors(groups, vectors, hg) for hg in (False, True))
    for group in (groups == 0, groups == 1):
        own = vectors[group]
        bounded = ((own <= own[:, None]).all(-1) & (own < own[:, None]).any(-1)).any(-1)
        assert ((ranked[group] >= 0) == ercs.contenders(own)).all()
        assert ((weighted[group] >= 0) == ~bounded).all()
    assert (vectors[ranked[ranked >= 0]] == vectors[ranked >= 0]).all()


def test_domination_is_strict_however_many_constraints_and_violations():
    lower = [ot.Ban(f"*t{number}", "t") for number in range(80)]
    constraints = [ot.Ban("*d", "d"), *lower, ot.Ident("Ident", "voice")]
    system = ot.System("t d", constraints, ot.Gen(change="voice"))
    assert system.evaluate("d" * 500, system.names) == ["t" * 500]
    assert system.evaluate("t" * 500, system.names[1:] + system.names[:1]) == ["d" * 500]


def test_words_come_back_as_they_were_given(cv):
    assert cv.evaluate("a p", cv.names) == ["t a p e"]
    assert cv.evaluate(("a", "+", "p"), cv.names) == [("t", "a", "p", "e")]
    assert pickle.loads(pickle.dumps(cv)).evaluate("ap", cv.names) == ["tape"]


def test_gen_and_constraints_are_pynini_machines(cv):
    """Filtering GEN with bare pynini, one constraint at a time, gives the optima."""
    ranking = ["Onset", "NoCoda", "DepV", "DepC", "Max"]
    lattice = pynini.compose(linear_fst(cv.alphabet.encode("apta")), cv.gen_fst()).project("output")
    for name in ranking:
        scored = pynini.prune(pynini.compose(lattice, cv.constraint_fst(name)), weight=0.5)
        lattice = pynini.arcmap(scored, map_type="rmweight")
    assert sorted(lattice.paths(output_token_type=lattice.output_symbols()).ostrings()) == [
        "a>∅ p>p/onset t>∅ a>a/nucleus #",
        "a>∅ p>∅ t>t/onset a>a/nucleus #",
    ]
    assert cv.evaluate("apta", ranking) == ["pa", "ta"]


def test_a_candidate_has_one_path(cv):
    # /a/ -> te: a is deleted, and where te goes relative to it makes no new candidate.
    assert len(list(cv.candidates("a", "te").to_fst().paths().ostrings())) == 1
    assert len(list(cv.candidates("p+t", "pet").to_fst().paths().ostrings())) == 2
    assert cv.candidates("a", "pa").num_states == 0
    assert cv.candidates("a").to_fst().properties(pynini.CYCLIC, True) == pynini.CYCLIC


@pytest.mark.parametrize(("focus", "position"), [(1, 0), (2, 3)])
def test_a_mark_falls_on_the_segment_at_the_focus(focus, position):
    system = ot.System("t i u", [ot.Ban("*iu", "i u", tier="V", focus=focus)])
    machine = system.candidates("it+ut")
    assert machine.position[machine.violations[:, 0] > 0].tolist() == [position]
    assert system.has_focus == (True,)


def test_boundaries_are_seen_only_by_constraints_that_name_them():
    constraints = [ot.Ban("*ti", "t i"), ot.Ban("*t+i", "t + i"), ot.Max("Root", context="_ []* +")]
    system = ot.System("t i", constraints, ot.Gen(delete="t"))
    assert oracle.rows(system.contenders("tit+it")) >= {("iit", (0, 0, 2)), ("ii", (0, 0, 2))}
    assert oracle.rows(system.optima("tit+i", "Root >> *ti >> *t+i")) == {("titi", (2, 1, 0))}


@pytest.mark.parametrize(
    ("template", "word", "parses"),
    [
        ("C*VC*", "tatta", {"ta.tta", "tat.ta", "tatt.a"}),
        ("CV(C)", "tatta", {"tat.ta"}),
        ("(C)CVC", "ttattat", {"ttat.tat"}),
        ("(C)V", "aata", {"a.a.ta"}),
    ],
)
def test_syllable_templates(template, word, parses):
    system = ot.System("t a", [ot.Max("Max")], ot.Gen(syllables=template))
    assert {str(candidate) for candidate in system.contenders(word)} == parses


def test_any_segment_can_be_a_nucleus():
    gen = ot.Gen(syllables="(C)V(C)", nucleus="[]", margin="C")
    onset = ot.Ban("Onset", "{#, [-onset]} [+nucleus]")
    system = ot.System("t k n a", [onset, ot.Ban("*Peak", "[+nucleus -son]")], gen)
    assert [str(optimum) for optimum in system.optima("tnkta", system.names)] == ["tnk.ta"]


@pytest.mark.parametrize("token_type", ["byte", "utf8"])
def test_a_pynini_acceptor_is_a_constraint(token_type):
    def accept(text, weight=0):
        return pynini.accep(text, weight=weight, token_type=token_type)

    # Two ways to read ʃʃ: the cheaper one counts.
    fst = (accept("s") | accept("ʃ", 2) | accept("ʃʃ", 3)).closure()
    constraints = [ot.Acceptor("Mine", fst, token_type=token_type), ot.Ident("Ident", "ant")]
    system = ot.System("s ʃ", constraints, ot.Gen(replace="[]"))
    assert oracle.rows(system.contenders("ʃʃ")) == {("ʃʃ", (3, 0)), ("ss", (0, 2))}
    assert system.grammar(["Ident", "Mine"])("ʃsʃʃ") == "ʃsʃʃ"


def test_a_constraint_survives_a_round_trip_through_pynini(cv):
    copies = [ot.Acceptor(name, cv.constraint_fst(name), faithfulness=True) for name in cv.names]
    system = ot.System(cv.segments, copies, cv.gen, cv.features)
    assert oracle.rows(system.contenders("apta")) == oracle.rows(cv.contenders("apta"))


def _cv_theory(names):
    classes = {"": "[]", "C": "C", "V": "V"}
    known = [ot.Ban("Onset", "{#, [-onset]} [+nucleus]"), ot.Ban("NoCoda", "[+coda]")]
    known += [kind(kind.__name__ + n, c) for kind in (ot.Max, ot.Dep) for n, c in classes.items()]
    gen = ot.Gen(delete=True, insert=True, syllables="(C)V(C)")
    return ot.System("t a", [each for each in known if each.name in names], gen)


def test_cv_theory_has_12_ot_and_23_hg_languages(cv):
    assert (len(cv.typology()), len(cv.typology(theory="hg"))) == (12, 23)
    for language in cv.typology(["a", "pat"]):
        for word, winners in language.outputs.items():
            assert {str(each) for each in cv.optima(word, language.ranking)} == set(winners)


def test_typology_counts_equal_the_brute_force_table(shared_data):
    with (shared_data / "tableaux" / "cv_typology_counts.tsv").open() as file:
        table = list(csv.reader(file, delimiter="\t"))[1:]
    for names, inputs, ranked, weighted in table:
        system = _cv_theory(names.split(","))
        words = ["a", "tat"] if inputs == "V,CVC" else oracle.words("ta", int(inputs[-1]), 1)
        assert len(system.typology(words)) == int(ranked)
        if weighted != "not run":
            assert len(system.typology(words, "hg")) == int(weighted)


@pytest.mark.parametrize("method", ["rcd", "bcd", "lfcd", "hg"])
def test_a_ranking_from_pairs_derives_the_pairs(cv, method):
    inputs = oracle.words("te", 3, 1)
    for language in cv.typology()[::3]:
        pairs = [(word, cv.evaluate(word, language.ranking)[-1]) for word in inputs]
        found = cv.rank(pairs, method)
        assert all(output in cv.evaluate(word, found) for word, output in pairs)


def test_dots_in_an_output_choose_its_syllables(cv):
    assert cv.tableau("pata", include=["pat.a"]).violations.tolist() == [[0] * 5, [1, 1, 0, 0, 0]]
    assert cv.evaluate("at", cv.rank([("at", "a.te"), ("pata", "pa.ta")])) == ["ate"]
    assert cv.evaluate("a", cv.rank([("a", "∅")])) == [""]
    with pytest.raises(ot.ConflictError):
        cv.rank([("pata", "pat.a")])


def test_stress_as_a_feature():
    """Weight attracts stress, and otherwise it is as far left as it can be."""
    constraints = [
        ot.Ban("OneStress", ["# [-stress]* #", "[+stress] []* [+stress]"], tier="V"),
        ot.Ban("WeightToStress", "[-stress] [+coda]"),
        ot.Ban("AlignLeft", "V []* [+stress]", focus=1),
        ot.Ban("Onset", "{#, [-onset]} [+nucleus]"),
    ]
    features = {"t": {"syl": "-"}} | {v: {"syl": "+", "stress": s} for v, s in ("a-", "á+")}
    system = ot.System("t a á", constraints, ot.Gen("stress", syllables="(C)V(C)"), features)
    grammar = system.grammar("OneStress >> Onset >> WeightToStress >> AlignLeft")
    assert grammar.apply_all(["tatatá", "tatatattat"]) == ["tátata", "tatatáttat"]
    assert system.tableau("tatata", include=["tatatá"]).violations[-1].tolist() == [0, 0, 2, 0]


@pytest.mark.parametrize("token_type", ["byte", "utf8"])
def test_an_acceptor_is_read_as_any_other_machine_is(token_type):
    fst = pynini.union("s", pynini.accep("ʃ", weight=2, token_type=token_type)).closure()
    system = ot.System("s ʃ", [ot.Acceptor("Mine", fst)])
    assert system.tableau("ʃsʃ").violations.tolist() == [[4]]
    with pytest.raises(fl.FstlearnError, match=r"constraint Mine: .* no word with 'ʒ'"):
        ot.System("s ʃ ʒ", [ot.Acceptor("Mine", fst)])


def test_an_acceptor_over_any_bytes_weighs_segments_that_it_does_not_name():
    fst = (byte.BYTE.star + pynini.accep("ʃ") + byte.BYTE.star) | (
        pynini.accep("", weight=1) + byte.BYTE.star
    )
    system = ot.System("a ʃ tʃ ŋ", [ot.Acceptor("HaveSibilant", fst)])
    marks = [system.tableau(word).violations.item() for word in ("ŋaʃ", "tʃa", "aŋ")]
    assert marks == [0, 0, 1]


def test_an_acceptor_may_count_bytes():
    length = (pynini.accep("", weight=1) + byte.BYTE).star
    assert ot.System("a ʃ", [ot.Acceptor("Bytes", length)]).tableau("aʃa").violations.item() == 4


def test_pairs_that_no_ranking_derives(cv):
    with pytest.raises(ot.ConflictError) as conflict:
        cv.rank([("pa", "pa"), ("a", "a"), ("e", "te")])
    assert {pair.input for pair in conflict.value.pairs} == {"a", "e"}
    with pytest.raises(ot.ConflictError):
        cv.rank([("pa", "pate")])
    with pytest.raises(fl.FstlearnError, match="GEN cannot turn 'a' into 'p a'"):
        cv.rank([("a", "pa")])


def test_growth_stops_at_the_budgets(cv, monkeypatch):
    free = ot.System("t d", [ot.Max("Max")], ot.Gen(change=True))
    with pytest.raises(fl.BudgetError, match="candidates tie"):
        free.evaluate("t" * 40, ["Max"])
    assert len(free.contenders("t" * 40, ties=False)) == 1
    with pytest.raises(fl.BudgetError, match=r"constraint Far: .* states"):
        ot.System("t d", [ot.Ban("Far", "t" + " []" * 20)])
    monkeypatch.setattr(limits, "PARTIAL_CANDIDATES", 100)
    with pytest.raises(fl.BudgetError, match="100 partial candidates"):
        cv.contenders("aptapt")


def test_weights_that_make_insertion_free_or_rewarding_are_refused(cv):
    with pytest.raises(fl.FstlearnError, match="Infinitely many"):
        cv.evaluate("pa", "Onset=1, NoCoda=1, Max=1, DepV=0, DepC=0")
    with pytest.raises(fl.FstlearnError, match="DepV is negative"):
        cv.evaluate("pa", "Onset=1, NoCoda=1, Max=1, DepV=-1, DepC=1")
