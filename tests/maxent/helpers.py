"""Small problems, and a likelihood written plainly enough to check the real one against."""

import math

import numpy as np

from fstlearn.ot.tableaux.tableau import Tableau, Tableaux


def tableau(rows, constraints="AB", name="in"):
    """Rows are (frequency, violations...)."""
    table = np.array(rows, dtype=float)
    return Tableau(name, constraints, map(str, range(len(rows))), table[:, 1:], table[:, 0])


def random_tableaux(seed, inputs=12, constraints=4, hidden=False):
    random = np.random.default_rng(seed)
    names, made = [f"C{n}" for n in range(constraints)], []
    truth = random.uniform(-0.5, 1.5, constraints)
    for number in range(inputs):
        size = random.integers(1, 7)
        violations = random.integers(0, 3, (size, constraints))
        forms = random.integers(0, 3, size) if hidden else np.arange(size)
        terms = np.exp(-violations @ truth)
        counts = np.bincount(forms, random.multinomial(30, terms / terms.sum()))
        parses = list(map(str, range(size))) if hidden else None
        made.append(
            Tableau(f"in{number}", names, map(str, forms), violations, counts[forms], hidden=parses)
        )
    return Tableaux.of(made)


def plain_log_likelihood(tableaux, weights):
    total = 0.0
    for one in tableaux:
        terms = [math.exp(-np.dot(row, weights)) for row in one.violations]
        for form, frequency in dict(zip(one.candidates, one.frequencies, strict=True)).items():
            share = sum(t for t, name in zip(terms, one.candidates, strict=True) if name == form)
            total += frequency * math.log(share / sum(terms))
    return total


def finite_differences(function, point, step=1e-5):
    shifts = np.eye(len(point)) * step
    return np.array([(function(point + s) - function(point - s)) / (2 * step) for s in shifts])
