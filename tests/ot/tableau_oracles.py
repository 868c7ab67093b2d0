"""Random tableaux, and what brute force says about them."""

from itertools import permutations

import numpy as np
from scipy.optimize import linprog

from fstlearn.ot.tableaux.tableau import Tableau, Tableaux


def random_tableaux(seed, inputs=4, candidates=4, constraints=5, most=2):
    """Tableaux whose first candidates are the winners, and whose first constraints are Max."""
    marks = np.random.default_rng(seed).integers(0, most + 1, (inputs, candidates, constraints))
    names = [f"Max{n}" if n < constraints // 2 else f"M{n}" for n in range(constraints)]
    forms, frequencies = [f"c{n}" for n in range(candidates)], np.arange(candidates) == 0
    return Tableaux.of(Tableau(f"i{n}", names, forms, m, frequencies) for n, m in enumerate(marks))


def optima(violations, order):
    vectors = [tuple(row[column] for column in order) for row in violations]
    best = min(vectors)
    return tuple(row for row, vector in enumerate(vectors) if vector == best)


def orders_by_language(tableaux):
    """Map each pattern of optimal rows to the total orders of constraint names that give it."""
    marks, languages = [tableau.violations.tolist() for tableau in tableaux], {}
    for order in permutations(range(len(tableaux.constraints))):
        pattern = tuple(optima(violations, order) for violations in marks)
        languages.setdefault(pattern, set()).add(tuple(tableaux.constraints[c] for c in order))
    return languages


def with_winners(tableaux, pattern):
    return Tableaux.of(
        Tableau(t.input, t.constraints, t.candidates, t.violations, np.isin(range(len(t)), rows))
        for t, rows in zip(tableaux, pattern, strict=True)
    )


def satisfies(order, condition):
    return min(map(order.index, condition.higher)) < min(map(order.index, condition.lower))


def has_ranking(differences):
    rows = np.asarray(differences).tolist()
    return any(
        all(next((row[c] for c in order if row[c]), 0) > 0 for row in rows)
        for order in permutations(range(len(rows[0])))
    )


def has_weights(differences):
    rows = np.asarray(differences)
    return linprog(np.ones(rows.shape[1]), -rows, -np.ones(len(rows)), bounds=(1, None)).success
