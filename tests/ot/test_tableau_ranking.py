import csv
import pickle
import re
from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np
import pytest

from fstlearn import BudgetError, FstlearnError
from fstlearn.base import limits
from fstlearn.ot.formats import read_tableaux
from fstlearn.ot.tableaux import language_search
from fstlearn.ot.tableaux.conflict import ConflictError
from fstlearn.ot.tableaux.ercs import contenders
from fstlearn.ot.tableaux.ranking import rank
from fstlearn.ot.tableaux.tableau import Tableau, Tableaux
from tests.ot.tableau_oracles import (
    has_ranking,
    has_weights,
    orders_by_language,
    random_tableaux,
    satisfies,
    with_winners,
)

DEMOTION = ["rcd", "bcd", "lfcd"]


def from_differences(rows, names=None):
    """One two-candidate tableau for each row of loser-minus-winner differences."""
    rows = np.array(rows)
    names = names or [f"C{n}" for n in range(rows.shape[1])]
    return Tableaux.of(
        Tableau(f"i{n}", names, "wl", [np.maximum(-row, 0), np.maximum(row, 0)], [1, 0])
        for n, row in enumerate(rows)
    )


@pytest.mark.parametrize("padding", [0, 70])
def test_contenders_equal_brute_force(padding):
    for seed in range(30):
        tableaux = random_tableaux(seed, inputs=1, candidates=8, constraints=4)
        winners = {row for (rows,) in orders_by_language(tableaux) for row in rows}
        marks = np.pad(tableaux.violations, [(0, 0), (padding, 0)])
        assert set(np.flatnonzero(contenders(marks))) == winners


@pytest.mark.parametrize("seed", range(6))
def test_strata_and_conditions_equal_brute_force(seed):
    tableaux = random_tableaux(seed, most=1 + seed % 2)
    every_order = list(permutations(tableaux.constraints))
    for pattern, orders in orders_by_language(tableaux).items():
        for method in DEMOTION:
            result = rank(with_winners(tableaux, pattern), method)
            refinements = product(*map(permutations, result.strata))
            assert {sum(refinement, ()) for refinement in refinements} <= orders

        def allowed(conditions):
            return {o for o in every_order if all(satisfies(o, c) for c in conditions)}

        conditions = set(result.conditions)
        assert allowed(conditions) == orders
        for condition in conditions:
            for name in condition.lower:
                rest = tuple(other for other in condition.lower if other != name)
                weaker = {replace(condition, lower=rest)} if rest else set()
                assert allowed(conditions - {condition} | weaker) != orders
        assert set(result.necessary) == {
            (a, b)
            for a, b in permutations(tableaux.constraints, 2)
            if all(order.index(a) < order.index(b) for order in orders)
        }


def test_conditions_of_many_pairs_over_many_constraints():
    size = 70
    unit = np.eye(size)
    result = rank(from_differences([unit[a] - unit[b] for a, b in combinations(range(size), 2)]))
    assert list(map(str, result.conditions)) == [f"C{n} >> C{n + 1}" for n in range(size - 1)]


@pytest.mark.parametrize("seed", range(3))
def test_conditions_do_not_depend_on_how_the_pairs_are_sampled(seed, monkeypatch):
    rows = np.random.default_rng(seed).choice([-1, 0, 1], (1500, 14), p=[0.15, 0.4, 0.45])
    leading = rows[np.arange(len(rows)), (rows != 0).argmax(axis=1)]
    tableaux = from_differences(rows[leading > 0])
    sampled = rank(tableaux).conditions
    monkeypatch.setattr("fstlearn.ot.tableaux.conditions._FIRST_SAMPLE", len(rows))
    assert rank(tableaux).conditions == sampled


def test_the_biased_methods_keep_faithfulness_low():
    names = ["*Coda", "*Complex", "Max", "MaxOnset"]
    tableaux = [Tableau("pla", names, ["pla", "pa"], [[0, 1, 0, 0], [0, 0, 1, 1]], [1, 0])]
    tableaux += [Tableau("pat", names, ["pat", "pa"], [[1, 0, 0, 0], [0, 0, 1, 0]])]
    tableaux += [Tableau("pa", names, ["pa", "p"], [[0, 0, 0, 0], [0, 0, 1, 0]], [1, 0])]
    assert rank(tableaux, "rcd").strata == [["*Coda", "Max", "MaxOnset"], ["*Complex"]]
    assert rank(tableaux, "bcd").strata == [["*Coda"], ["Max"], ["*Complex"], ["MaxOnset"]]
    assert rank(tableaux, "lfcd").strata == [["*Coda"], ["MaxOnset"], ["*Complex"], ["Max"]]


def test_bcd_takes_the_smallest_set_that_frees_markedness():
    rows = [[-1, 1, 0, 0], [-1, 0, 1, 0], [0, 0, 0, 1]]
    tableaux = from_differences(rows, ["M", "A", "B", "C"]).with_faithfulness("ABC")
    assert rank(tableaux, "bcd").strata == [["A", "B"], ["M"], ["C"]]


def test_strata_equal_otsofts(shared_data):
    folder, checked = shared_data / "tableaux", 0
    for entry in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        for method in DEMOTION:
            if expected := entry[f"{method}_strata"]:
                tableaux = read_tableaux(folder / entry["file"])
                strata = rank(tableaux, method).strata
                level = {name: n for n, stratum in enumerate(strata, 1) for name in stratum}
                assert str([level[name] for name in tableaux.constraints]) == expected
                checked += 1
    assert checked >= 18
    published = (folder / "reference/vesik_nestonian.otsoft_lfcd_strata.txt").read_text()
    strata = rank(read_tableaux(folder / "vesik_nestonian.txt"), "lfcd").strata
    assert strata == [part.split() for part in re.split(r"Stratum #\d", published)[1:]]


def test_weights_equal_praats(shared_data):
    tableaux = read_tableaux(
        shared_data / "tableaux/gouskova_chukchee.OTGrammar",
        shared_data / "tableaux/reference/gouskova_chukchee.PairDistribution",
    )
    assert list(rank(tableaux, "hg").weights.values()) == [7, 4, 3, 2, 1, 1, 1]


def test_weights_can_gang_up_where_no_ranking_exists():
    gang = from_differences([[1, -1, 0], [1, 0, -1], [-1, 1, 1]])
    result = rank(gang, "hg")
    assert result.weights == {"C0": 3, "C1": 2, "C2": 2}
    assert [tableau.under(result).optima for tableau in gang] == [("w",)] * 3
    assert list(map(str, result.conditions)) == ["C0 > C1", "C0 > C2", "C1 + C2 > C0"]
    with pytest.raises(ConflictError):
        rank(gang)


@pytest.mark.parametrize(("method", "solvable"), [("rcd", has_ranking), ("hg", has_weights)])
def test_conflicts_are_smallest(method, solvable):
    sizes = set()
    for seed in range(40):
        generator = np.random.default_rng(seed)
        rows = np.array([generator.permutation([1, -1, n % 4 == 0, 0, 0]) for n in range(8)])
        if solvable(rows):
            assert rank(from_differences(rows), method).constraints
            continue
        with pytest.raises(ConflictError) as caught:
            rank(from_differences(rows), method)
        pairs = caught.value.pairs
        assert caught.value.smallest
        assert not solvable([pair.differences for pair in pairs])
        assert all(map(solvable, combinations(rows, len(pairs) - 1)))
        sizes.add(len(pairs))
    assert {2, 3} <= sizes


@pytest.mark.parametrize("method", ["rcd", "hg"])
def test_a_short_cycle_is_preferred_to_a_long_one(method, monkeypatch):
    unit = np.eye(9)
    cycles = [unit[n] - unit[(n + 1) % 6] for n in range(6)]
    cycles += [unit[6 + n] - unit[6 + (n + 1) % 3] for n in range(3)]
    with pytest.raises(ConflictError) as caught:
        rank(from_differences(cycles), method)
    assert [pair.input for pair in caught.value.pairs] == ["i6", "i7", "i8"]
    assert pickle.loads(pickle.dumps(caught.value)).table() == caught.value.table()
    monkeypatch.setattr(limits, "CONFLICT_COMPARISONS", 4)
    monkeypatch.setattr(limits, "CONFLICT_PROGRAM_PAIRS", 4)
    with pytest.raises(ConflictError, match="cut short"):
        rank(from_differences(cycles), method)


@pytest.mark.parametrize("method", ["rcd", "hg"])
def test_ties_and_variation_are_conflicts_unless_allowed(method):
    tied = Tableau("x", "AB", "pqr", [[0, 1], [0, 1], [1, 0]], [1, 0, 0])
    with pytest.raises(ConflictError, match="q has the same violations as the winner p"):
        rank(tied, method)
    assert tied.under(rank(tied, method, allow_ties=True)).optima == ("p", "q")
    assert rank(tied, method, allow_ties=1) == rank(tied, method, allow_ties=True)
    varying = Tableau("x", "AB", "pq", [[0, 1], [1, 0]], [3, 7])
    with pytest.raises(ConflictError, match="are winners"):
        rank(varying, method)
    assert varying.under(rank(varying, method, most_frequent=True)).optima == ("q",)


def test_the_smallest_hg_conflict_need_not_be_the_smallest_in_ot():
    unit = np.eye(10)
    rows = [unit[n] - unit[(n + 1) % 5] for n in range(5)]
    rows += [unit[5 + n] - unit[5 + (n + 1) % 3] for n in range(3)]
    rows += [2 * unit[8] - unit[9], 2 * unit[9] - unit[8]]
    for seed in range(6):
        shuffled = from_differences(np.random.default_rng(seed).permutation(rows))
        for method, size in [("rcd", 2), ("hg", 3)]:
            with pytest.raises(ConflictError, match=f"These {size} winner ~ loser pairs conflict:"):
                rank(shuffled, method)


def test_hidden_structure_is_ranked_whenever_some_parses_allow_it():
    outcomes = set()
    for seed in range(30):
        parses = random_tableaux(seed, inputs=4, constraints=4)
        overt = replace(
            parses, candidates="aabb" * 4, hidden=parses.candidates, frequencies=[1, 1, 0, 0] * 4
        )
        possible = any(max(map(max, pattern)) < 2 for pattern in orders_by_language(parses))
        outcomes.add(possible)
        if possible:
            result = rank(overt)
            assert {tableau.under(result).optima for tableau in overt} == {("a",)}
        else:
            with pytest.raises(ConflictError, match="No ranking gives"):
                rank(overt)
    assert outcomes == {True, False}


def test_a_conflict_that_needs_no_choice_of_parses_is_preferred():
    marks = [[1, 1], [0, 0], [0, 1]]
    ambiguous = Tableau("x", "AB", "ppq", marks, [1, 1, 0], hidden=["(p", "p)", "q"])
    with pytest.raises(ConflictError) as caught:
        rank([ambiguous, *from_differences([[1, -1], [-1, 1]], "AB")])
    assert [pair.input for pair in caught.value.pairs] == ["i0", "i1"]


def test_a_narrow_search_for_parses_widens(monkeypatch):
    marks = [[0, 1, 0], [1, 0, 0], [1, 1, 1]]
    either = Tableau("x", "ABC", "ppq", marks, [1, 1, 0], hidden=["(p", "p)", "q"])
    marks = [[0, 1, 0], [1, 0, 0], [2, 0, 1], [0, 0, 1]]
    decisive = Tableau("y", "ABC", "rsss", marks, [0, 1, 1, 1], hidden=["r", "s1", "s2", "s3"])
    tableaux = Tableaux.of([either, decisive]).with_fixed_ranking("C >> A, B")
    monkeypatch.setattr(language_search, "_BEAM_WIDTHS", (1, 2))
    assert rank(tableaux).parses == ("p)", "s1")
    monkeypatch.setattr(language_search, "_BEAM_WIDTHS", (1,))
    with pytest.raises(BudgetError, match="choices of parses"):
        rank(tableaux)


def test_fixed_rankings_are_obeyed():
    tableaux = from_differences([[1, -1, 0]])
    assert rank(tableaux.with_fixed_ranking("C1 >> C2")).strata == [["C0"], ["C1"], ["C2"]]
    with pytest.raises(ConflictError, match=r"C1 >> C0 \(fixed\)"):
        rank(tableaux.with_fixed_ranking("C1 >> C0"))
    with pytest.raises(FstlearnError, match="cycle"):
        tableaux.with_fixed_ranking("C0 >> C1 >> C0")


def test_the_hasse_diagram_has_no_implied_edges_and_keeps_names_as_text():
    pytest.importorskip("pygraphviz")
    rows = [[1, -1, -1, 0, 0], [0, 1, -1, 0, 0], [0, 0, 1, 1, -1]]
    diagram = rank(from_differences(rows, ['"A\\n', "<B>", "C", "D", "E"])).hasse()
    assert diagram.edges == (('"A\\n', "<B>"), ("<B>", "C"))
    assert list(map(str, diagram.disjunctions)) == ["C or D >> E"]
    assert ">&lt;B&gt;<" in diagram._repr_svg_()
    assert "&quot;A\\n<" in diagram._repr_svg_()


@pytest.mark.parametrize("method", ["lfcd", "hg"])
def test_results_pickle(method):
    result = rank(from_differences([[1, -1]], ["<A>", "B"]), method)
    assert pickle.loads(pickle.dumps(result)) == result
    assert "&lt;A&gt;" in result._repr_html_()


def test_mistakes_are_named():
    with pytest.raises(FstlearnError, match="rcd, bcd, lfcd, hg"):
        rank(from_differences([[1]]), "gla")
    with pytest.raises(FstlearnError, match="no winners"):
        rank(Tableau("x", "A", "pq", [[0], [1]]))
    with pytest.raises(FstlearnError, match="read_tableaux"):
        rank("tableaux.txt")
