import csv
import pickle
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from fstlearn import BudgetError, FstlearnError
from fstlearn.ot.formats import read_tableaux
from fstlearn.ot.tableaux.factorial import typology
from fstlearn.ot.tableaux.language_search import search_rankings, search_winners
from fstlearn.ot.tableaux.tableau import Tableau, Tableaux
from tests.ot.tableau_oracles import has_weights, orders_by_language, random_tableaux, satisfies


@pytest.mark.parametrize("seed", range(12))
def test_ot_languages_and_their_conditions_equal_brute_force(seed):
    tableaux = random_tableaux(seed, inputs=5, most=1 + seed % 2).select([0, 1, 2, 3, 4, 0])
    expected = orders_by_language(tableaux)
    languages = typology(tableaux, ties="together")
    assert [language.rows for language in languages] == sorted(expected)
    for language in languages:
        assert tuple(language.ranking) in expected[language.rows]
        assert expected[language.rows] == {
            order
            for order in permutations(tableaux.constraints)
            if all(satisfies(order, condition) for condition in language.conditions)
        }
    apart = [tuple(row for (row,) in language.rows) for language in typology(tableaux)]
    assert sorted(apart) == sorted(rows for pattern in expected for rows in product(*pattern))


def test_the_two_searches_agree():
    tableaux = random_tableaux(0, inputs=12, candidates=6, constraints=8)
    competitions = [np.unique(tableau.violations, axis=0) for tableau in tableaux]
    by_ranking = search_rankings(competitions, 10**6)
    assert len(by_ranking) > 300
    assert np.array_equal(by_ranking, search_winners(competitions, np.zeros((0, 8)), False, 10**6))


def test_many_constraints_and_few_languages():
    names = [f"C{n}" for n in range(70)]
    languages = typology(Tableau("x", names, names, np.eye(70)))
    assert [language.ranking[-1] for language in languages] == names


def test_fixed_rankings_narrow_the_typology():
    tableaux = random_tableaux(1)
    expected = {
        pattern
        for pattern, orders in orders_by_language(tableaux).items()
        if any(order.index("M4") < order.index("Max0") < order.index("M2") for order in orders)
    }
    languages = typology(tableaux.with_fixed_ranking("M4 >> Max0 >> M2"), ties="together")
    assert {language.rows for language in languages} == expected


@pytest.mark.parametrize("seed", range(4))
def test_hg_languages_equal_one_program_for_each_combination(seed):
    tableaux = random_tableaux(seed, inputs=3, constraints=4, most=4)
    marks = [tableau.violations for tableau in tableaux]

    def differences(rows):
        pairs = np.concatenate([m - m[row] for m, row in zip(marks, rows, strict=True)])
        return pairs[pairs.any(axis=1)]

    expected = [rows for rows in product(range(4), repeat=3) if has_weights(differences(rows))]
    languages = typology(tableaux, "hg")
    assert sorted(sum(language.rows, ()) for language in languages) == expected
    samples = np.random.default_rng(seed).exponential(size=(60, 4))
    for language in languages:
        pairs = differences(sum(language.rows, ()))
        assert (pairs @ list(language.weights.values()) > 0.99).all()
        for sample in samples:
            weight = dict(zip(tableaux.constraints, sample, strict=True))
            met = all(
                sum(weight[n] * k for n, k in c.higher) > sum(weight[n] * k for n, k in c.lower)
                for c in language.conditions
            )
            assert met == (pairs @ sample > 0).all()


def test_a_compromise_wins_only_in_hg():
    tableau = Tableau("x", "AB", "pqrs", [[3, 0], [1, 1], [0, 3], [2, 0.5]])
    assert [language.outputs["x"] for language in typology(tableau)] == [("p",), ("r",)]
    _, compromise, _ = typology(tableau, "hg")
    assert list(map(str, compromise.conditions)) == ["2 A > B", "2 B > A"]
    with pytest.raises(FstlearnError, match="only weights"):
        _ = compromise.strata


@pytest.mark.parametrize("theory", ["ot", "hg"])
def test_a_tableau_with_no_choice_gives_one_language(theory):
    (language,) = typology(Tableau("x", "AB", "pq", [[0, 1], [1, 1]]), theory)
    assert (language.winners, language.conditions) == ((("p",),), ())


def test_counts_equal_otsofts(shared_data):
    folder = shared_data / "tableaux"
    entries = csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t")
    expected = {entry["file"]: int(entry["languages"]) for entry in entries if entry["languages"]}
    expected["spot_japanese.txt"] = 274
    assert {name: len(typology(read_tableaux(folder / name))) for name in expected} == expected


@pytest.mark.parametrize(("theory", "constraints"), [("ot", 8), ("ot", 20), ("hg", 8)])
def test_growth_past_the_limit_is_refused(theory, constraints):
    with pytest.raises(BudgetError, match="more than 40 languages"):
        typology(random_tableaux(0, 20, 5, constraints), theory, limit=40)


def test_ties_count_towards_the_limit():
    tied = Tableaux.of([Tableau("x", "A", "pq", [[0], [0]])] * 100)
    assert len(typology(tied, ties="together")) == 1
    with pytest.raises(BudgetError, match="ties"):
        typology(tied)


def test_a_typology_pickles_and_prints():
    languages = typology(replace(random_tableaux(0), inputs=["<a>", "b", "c", "d"]))
    assert list(pickle.loads(pickle.dumps(languages))) == languages[:]
    assert str(languages).startswith(f"{len(languages)} OT languages")
    assert "&lt;a&gt;" in languages._repr_html_()
    assert "&lt;a&gt;" in languages[-1]._repr_html_()
