"""Feet and gradient alignment: candidates, EVAL and compiled grammars, against brute force."""

import pickle
import random
from dataclasses import replace

import numpy as np
import pynini
import pytest

import fstlearn as fl
from fstlearn import ot
from fstlearn.ot.candidates import candidate_set
from fstlearn.ot.tableaux import ercs
from tests.ot import feet_oracles as feet
from tests.ot import system_oracles as oracle


@pytest.fixture(scope="module")
def metrical(grammars):
    return ot.load_system(grammars / "metrical_feet" / "system.toml")


@pytest.fixture(scope="module")
def categorical(grammars):
    return ot.load_system(grammars / "categorical_feet" / "system.toml")


def over_segments(metrical, **edits):
    """The twelve constraints over (C)V(C) syllables, of which the closed ones are heavy."""
    constraints = [
        replace(each, tier="σ") if isinstance(each, ot.Ban) else each
        for each in metrical.constraints
    ]
    gen = ot.Gen(syllables="(C)V(C)", heavy=True, feet=True, **edits)
    return ot.System("p t a e", [*constraints, ot.Max("Max"), ot.Dep("Dep")], gen)


def orders(system, draw, count):
    for _ in range(count):
        order = draw.sample(range(len(system.names)), len(system.names))
        yield [system.names[column] for column in order], oracle.under_order(order)


@pytest.mark.parametrize("word", ["L", "H", "L H", "H L L", "L H H L", "H L L H L", "L L H L L L"])
def test_candidates_contenders_and_optima_equal_brute_force(metrical, word):
    candidates = feet.weight_candidates(word)
    assert metrical.names == feet.NAMES
    listed = metrical.all_candidates(word)
    assert oracle.rows(listed) == candidates and len(listed) == len(candidates)
    assert all(" ".join(each.output) == feet.overt(str(each)) for each in listed)
    can_win = ercs.contenders([each.violations for each in listed])
    assert oracle.rows(metrical.contenders(word)) == oracle.rows(np.array(listed)[can_win])
    draw = random.Random(0)
    for ranking, cost in orders(metrical, draw, 20):
        assert oracle.rows(metrical.optima(word, ranking)) == oracle.best(candidates, cost)
    weights = {name: draw.randint(1, 9) for name in metrical.names}
    best = oracle.best(candidates, lambda marks: np.dot(marks, [*weights.values()]))
    assert oracle.rows(metrical.optima(word, weights)) == best
    if len(word.split()) < 4:
        assert best <= oracle.rows(metrical.contenders(word, harmonic=True))


@pytest.mark.parametrize("shared_arcs", [0, 10**9])
def test_deletion_changes_the_distances(metrical, monkeypatch, shared_arcs):
    monkeypatch.setattr(candidate_set, "_SHARED_ARCS", shared_arcs)
    system = over_segments(metrical, delete=True)
    for word in ("pataa", "atpaeta"):
        candidates = feet.segment_candidates(word, ("",))
        assert oracle.rows(system.all_candidates(word)) == candidates
        for ranking, cost in orders(system, random.Random(1), 15):
            assert oracle.rows(system.optima(word, ranking)) == oracle.best(candidates, cost)


def test_inserted_syllables_are_counted_too(metrical):
    system = over_segments(metrical, delete=True, insert="e")
    for word in ("a", "pt"):
        candidates = feet.segment_candidates(word, ("", "e", "ee"))
        found = oracle.rows(system.contenders(word))
        for ranking, cost in orders(system, random.Random(2), 40):
            best = oracle.best(candidates, cost)
            assert oracle.rows(system.optima(word, ranking)) == best and best <= found
    parses = {row for row in candidates if feet.overt(row[0]) == "e2pe1te2e"}
    assert oracle.rows(system.all_candidates("pt", "e2pe1te2e")) == parses != set()
    with pytest.raises(ot.NotFiniteStateError, match="insert without limit"):
        system.candidates("a")


def test_a_long_word_is_counted_exactly(metrical):
    ranking = ["FtBin", "Parse", "FootNonFin", "MainLeft", "AllFeetLeft"]
    ranking += [name for name in metrical.names if name not in ranking]
    (best,) = metrical.optima("L " * 601, ranking)
    assert str(best) == "(L1 L) " + "(L2 L) " * 299 + "L"
    marks = dict(zip(metrical.names, best.violations, strict=True))
    assert (marks["AllFeetLeft"], marks["AllFeetRight"]) == (299 * 300, 300**2)


def test_quadratic_alignment_is_refused_with_the_reason(metrical):
    attempts = (
        lambda: metrical.grammar(metrical.names),
        lambda: metrical.machine,
        lambda: metrical.constraint_fst("AllFeetLeft"),
    )
    for attempt in attempts:
        with pytest.raises(ot.NotFiniteStateError, match=r"AllFeetLeft and AllFeetRight.*square"):
            attempt()
    linear = metrical.without(["AllFeetLeft", "AllFeetRight"])
    ranking = ["NonFinal", "FootNonFin", "MainRight"]
    ranking += [name for name in linear.names if name not in ranking]
    assert linear.grammar(ranking).outputs("L L L L") == ["L L1 L L"]


def test_alignment_counts_any_class_without_feet():
    constraints = [ot.Align("Left", "d", edge="left"), ot.Align("R", "d", edge="right", over="a")]
    system = ot.System("t d a", constraints, ot.Gen(reorder=True))
    for candidate in system.all_candidates("adtda"):
        form = str(candidate)
        places = [n for n, segment in enumerate(form) if segment == "d"]
        assert candidate.violations == (sum(places), sum(form[n:].count("a") for n in places))
    assert system.evaluate("adtda", system.names) == ["dadta"]


def test_categorical_rankings_compile_to_what_eval_gives(categorical):
    draw, compiled = random.Random(0), 0
    for ranking, _ in orders(categorical, draw, 20):
        try:
            grammar = categorical.grammar(ranking)
        except ot.NotFiniteStateError:
            continue
        compiled += 1
        for length in (2, 3, 6, 9, 16):
            word = " ".join(draw.choices("LH", k=length))
            assert sorted(grammar.outputs(word)) == categorical.evaluate(word, ranking)
    assert compiled >= 12


def test_feet_over_segments_compile_to_what_eval_gives(grammars):
    system, draw = ot.load_system(grammars / "segmental_feet" / "system.toml"), random.Random(0)
    ranking = system.rank(fl.read_pairs(grammars / "segmental_feet" / "pairs.tsv"))
    grammar = system.grammar(ranking)
    for size in range(3, 15):
        syllables = draw.choices(["ta", "kiː", "mun", "pri", "saːs"], k=size)
        stressed = size - (3 if syllables[-2] in ("ta", "pri") else 2)
        word = "".join(syllables)
        expected = "".join([*syllables[:stressed], "ˈ", *syllables[stressed:]])
        assert [grammar(word)] == system.evaluate(word, ranking) == [expected]


def test_an_acceptor_hears_stress(metrical):
    table = metrical.candidates("L").to_fst().output_symbols()
    arcs = [pynini.accep(s, token_type=table, weight=int(s == "H2")) for _, s in list(table)[1:]]
    fst = pynini.union(*arcs).closure().optimize()
    fst.set_input_symbols(table).set_output_symbols(table)
    system = ot.System("L H", [ot.Acceptor("*H2", fst)], metrical.gen, metrical.features)
    assert all(c.violations == (c.output.count("H2"),) for c in system.all_candidates("H L H"))


def test_a_form_may_show_any_of_its_structure(metrical):
    assert set(map(str, metrical.all_candidates("L L L", "L L1 L"))) == {
        *("L (L1) L", "(L L1) L", "L (L1 L)")
    }
    for form in ("(L L1) L", "(LL1)L", "( L L1 ) L", ["(", "L", "L1", ")", "L"]):
        assert list(map(str, metrical.all_candidates("L L L", form))) == ["(L L1) L"]
    system = over_segments(metrical)
    expected = {
        "pa1tata": 8,
        "pa1.ta.ta": 2,
        "(pa1ta)ta": 2,
        "(pa1t)ata": 2,
        "(pa1.ta)ta": 1,
        "p(a1ta)ta": 0,
        "pa1.tata": 0,
    }
    assert {form: len(system.all_candidates("patata", form)) for form in expected} == expected
    for form in ("(L1 L L", "(L1 (L2) L)", "() L1 L L"):
        with pytest.raises(fl.FstlearnError, match="must each hold a foot"):
            metrical.all_candidates("L L L", form)


def test_tableaux_show_parses_beside_overt_forms(metrical):
    tableau = metrical.tableau("L H L", bounded=True)
    assert set(tableau.hidden) == {parse for parse, _ in feet.weight_candidates("L H L")}
    assert tableau.candidates == tuple(map(feet.overt, tableau.hidden))
    assert metrical.explain("L H L", metrical.names).optima == ("L H1 L",)
    copy = pickle.loads(pickle.dumps(metrical))
    assert copy.evaluate("L H L", metrical.names, parses=True) == ["L (H1 L)"]
    assert copy.evaluate(("L", "H", "L"), metrical.names) == [("L", "H1", "L")]


@pytest.mark.parametrize(
    ("constraint", "gen", "message"),
    [
        (ot.Ban("A", "[-footed]"), ot.Gen(syllables="CV"), "only if GEN has feet = true"),
        (ot.Max("A", "[+stress]"), ot.Gen(syllables="CV", feet=True), "Only outputs have it"),
        (ot.Ban("A", "t"), ot.Gen(feet=True), "Feet need syllables"),
        (ot.Align("A", "t"), ot.Gen(), "which edge"),
        (ot.Ban("A", "[+heavy]"), ot.Gen(syllables="CV"), "heavy = true"),
        (ot.Ban("A", "t"), ot.Gen(syllables="CV", onsets="t t"), 'onsets: .* "maximal"'),
        (ot.Ban("A", "t"), ot.Gen(syllables="CV", feet=True, stress="bold"), "Unknown notation"),
    ],
)
def test_mistakes_are_named(constraint, gen, message):
    with pytest.raises(fl.FstlearnError, match=message):
        ot.System("t a", [constraint], gen)
