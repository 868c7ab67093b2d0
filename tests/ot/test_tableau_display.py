import pickle

import numpy as np
import pytest

from fstlearn import FstlearnError
from fstlearn.ot.tableaux.strata import as_strata, as_weights
from fstlearn.ot.tableaux.tableau import Tableau, Tableaux
from tests.ot.tableau_oracles import orders_by_language, random_tableaux

CODAS = Tableau(
    "patk",
    ["Max", "NoCoda", "Dep"],
    ["patk", "pa", "pa.te.ke", "p"],
    [[0, 1, 0], [2, 0, 0], [0, 0, 2], [4, 0, 0]],
    [1, 0, 0, 0],
)


def test_text_marks_the_optimum_the_fatal_violations_and_a_rejected_winner():
    assert CODAS.to_text("NoCoda, Dep >> Max").splitlines() == [
        "  patk     | NoCoda ¦ Dep | Max",
        "☹ patk     | *!     ¦     |",
        "☞ pa       |        ¦     | **",
        "  pa.te.ke |        ¦ *!* |",
        "  p        |        ¦     | ***!*",
    ]


def test_optima_equal_brute_force():
    tableaux = random_tableaux(3, constraints=4, most=1)
    for pattern, orders in orders_by_language(tableaux).items():
        for order in orders:
            assert tuple(tableau.under(order).optimal_rows for tableau in tableaux) == pattern


def test_weights_tie_exactly():
    tableau = Tableau("x", "ABC", "pq", [[1, 1, 0], [0, 0, 1]])
    assert tableau.under({"A": 0.1, "B": 0.2, "C": 0.3}).optima == ("p", "q")
    assert tableau.to_text("A=1, B=2, C=2.5").endswith("☞ q      |   |   | 1   | -2.5")


def test_names_and_forms_stay_text():
    tableau = Tableau("<i>", ["a&b", "*_#"], ["\\x{", "100%"], [[0, 1], [1, 0]], [1, 0])
    assert "<i>" not in tableau.to_html()
    assert "a&amp;b" in tableau._repr_html_()
    assert tableau.to_latex(["a&b", "*_#"]).splitlines()[1:4] == [
        r" & \textless{}i\textgreater{} & a\&b & {*}\_\# \\ \hline",
        r"\ding{43} & \textbackslash{}x\{ &  & {*} \\ \hline",
        r" & 100\% & {*}! &  \\ \hline",
    ]


def test_rankings_are_read_around_the_separators_in_names():
    names = ["*str/i,u", "*No Onset", "Max", "Max-stem"]
    strata = (("*str/i,u", "Max-stem"), ("*No Onset",), ("Max",))
    assert as_strata("{*str/i,u, Max-stem} >> *No Onset≫Max", names) == strata
    assert as_weights("*str/i,u=2, Max = .5", names[::2]) == {"*str/i,u": 2, "Max": 0.5}


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("Max >> NoCod >> Dep", "Did you mean 'NoCoda'"),
        (["Max", "Dep"], "leaves out NoCoda"),
        ("Max >> Dep, NoCoda, Max", "Max more than once"),
        ({"Max": 1, "Dep": "heavy", "NoCoda": 1}, "weight of Dep"),
        (7, "ranking"),
    ],
)
def test_a_faulty_grammar_is_named(grammar, message):
    with pytest.raises(FstlearnError, match=message):
        CODAS.under(grammar)


def test_tableaux_are_an_immutable_sequence():
    tableaux = random_tableaux(0)
    assert list(tableaux[::-2]) == [tableaux[-1], tableaux[1]]
    assert len(tableaux[:0]) == 0
    copy = pickle.loads(pickle.dumps(tableaux))
    assert copy == tableaux
    with pytest.raises(ValueError, match="read-only"):
        copy.violations[0, 0] = 9
    marks = np.zeros((1, 1))
    tableau = Tableau("x", "A", "p", marks)
    marks += 1
    assert not tableau.violations.any()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Tableau("x", "AB", "pq", [[1, 0]]), r"shape \(2, 2\)"),
        (lambda: Tableau("x", "AA", "p", [[1, 0]]), "Two constraints"),
        (lambda: Tableau("x", "", "p", [[]]), "at least one constraint"),
        (lambda: Tableau("x", "A", "p", [[1]], [-1]), "negative"),
        (lambda: Tableaux("A", "xy", [0, 1, 1], "p", [[1]]), "offsets"),
        (lambda: Tableaux.of([CODAS, Tableau("x", "A", "p", [[1]])]), "different columns"),
    ],
)
def test_malformed_tableaux_are_refused(make, message):
    with pytest.raises(FstlearnError, match=message):
        make()
