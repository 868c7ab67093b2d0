import csv
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog, minimize

import fstlearn as fl
from fstlearn import maxent
from fstlearn.maxent.likelihood import Likelihood
from fstlearn.ot.tableaux.tableau import Tableaux
from tests.maxent.helpers import finite_differences, plain_log_likelihood, random_tableaux, tableau


@pytest.mark.parametrize("hidden", [False, True])
def test_derivatives_agree_with_finite_differences(hidden):
    tableaux, weights = random_tableaux(1, hidden=hidden), np.array([0.3, 1.2, -0.4, 0.8])
    likelihood = Likelihood.of_tableaux(tableaux)
    value, gradient = likelihood(weights)
    slopes = finite_differences(lambda w: plain_log_likelihood(tableaux, w), weights)
    assert value == pytest.approx(plain_log_likelihood(tableaux, weights))
    assert gradient == pytest.approx(slopes, abs=1e-6)
    curvature = finite_differences(lambda w: likelihood(w)[1], weights)
    assert likelihood.information(weights) == pytest.approx(-curvature, abs=1e-5)


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize(("mu", "sigma", "l1"), [(0, None, 0), (1, 0.5, 0), (0, None, 15)])
def test_reaches_the_optimum_of_a_plain_search(mu, sigma, l1, negative, hidden):
    tableaux = random_tableaux(2, inputs=8, constraints=3, hidden=hidden)
    plain = list(tableaux)

    def loss(weights):
        gaussian = ((weights - mu) ** 2).sum() / (2 * sigma**2) if sigma else 0
        return gaussian + l1 * abs(weights).sum() - plain_log_likelihood(plain, weights)

    bounds = [(-20 if negative else 0, 20)] * 3
    peer = minimize(loss, np.ones(3), method="Powell", bounds=bounds)
    fit = maxent.fit(tableaux, mu, sigma, l1=l1, allow_negative=negative)
    assert fit.converged
    assert fit.objective == pytest.approx(-loss(np.array(fit.values)))
    assert fit.objective >= -peer.fun - 1e-7
    assert fit.log_likelihood == pytest.approx(plain_log_likelihood(plain, fit.values))
    assert negative or min(fit.values) >= 0


def test_one_constraint_has_the_closed_forms_of_a_logit():
    fit = maxent.fit(tableau([[80, 0], [20, 1]], "A"))
    log_likelihood = 80 * math.log(0.8) + 20 * math.log(0.2)
    assert fit.weights["A"] == pytest.approx(math.log(4))
    assert fit.standard_errors["A"] == pytest.approx(math.sqrt(1 / 80 + 1 / 20))
    assert fit.aic == pytest.approx(2 - 2 * log_likelihood)
    assert fit.bic == pytest.approx(math.log(100) - 2 * log_likelihood)
    assert [one.predicted for one in fit.predictions] == pytest.approx([0.8, 0.2])
    assert not fit.warnings


def test_aic_leaves_out_the_prior():
    fit = maxent.fit(tableau([[80, 0], [20, 1]], "A"), mu=5, sigma=0.5)
    assert fit.aic == pytest.approx(2 - 2 * plain_log_likelihood(fit.data.tableaux, fit.values))


def test_negative_weights_are_on_request():
    data = tableau([[20, 0], [80, 1]], "A")
    assert maxent.fit(data).weights == {"A": 0}
    assert math.isnan(maxent.fit(data).standard_errors["A"])
    assert maxent.fit(data, allow_negative=True).weights["A"] == pytest.approx(-math.log(4))


def test_l1_sets_a_weak_weight_to_exactly_zero():
    data = [tableau([[90, 0, 0], [10, 1, 0]]), tableau([[52, 0, 0], [48, 0, 1]])]
    for negative in (False, True):
        fit = maxent.fit(data, l1=5, allow_negative=negative)
        assert fit.weights == {"A": pytest.approx(math.log(85 / 15)), "B": 0}


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_scale_of_violations_and_frequencies_does_not_matter(scale):
    fit = maxent.fit(tableau([[0.8 * scale, 0, 0], [0.2 * scale, scale, 0]]))
    assert fit.converged
    assert fit.weights["A"] * scale == pytest.approx(math.log(4))


def test_a_huge_prior_mean_does_not_overflow():
    fit = maxent.fit(tableau([[80, 0], [20, 1]], "A"), mu=5000, sigma=1e6)
    assert fit.weights["A"] == pytest.approx(math.log(4), abs=1e-5)


def test_stopping_early_is_reported():
    fit = maxent.fit(random_tableaux(3), max_iterations=1)
    assert not fit.converged
    assert "Not converged" in str(fit)


@pytest.mark.parametrize(
    ("rows", "unbounded", "not_unique"),
    [
        ([[5, 0, 0], [0, 1, 0], [3, 0, 1]], "A", ""),
        ([[5, 0, 0], [0, 1, 1]], "AB", ""),
        ([[5, 0, 1], [5, 1, 0], [0, 2, 0]], "AB", ""),
        ([[5, 0, 0], [3, 1, 1]], "", "AB"),
        ([[5, 0, 2], [3, 1, 2]], "", "B"),
        ([[3, 0, 0], [5, 1, 1]], "", ""),
        ([[5, 0, 0], [5, 1, 1]], "", ""),
        ([[1e6, 0, 0], [1, 1, 0], [1, 0, 1]], "", ""),
    ],
)
def test_undetermined_weights_are_named(rows, unbounded, not_unique):
    fit = maxent.fit(tableau(rows))
    assert (fit.unbounded, fit.not_unique) == (tuple(unbounded), tuple(not_unique))
    assert all(fit.standard_errors[name] == math.inf for name in unbounded + not_unique)
    assert not maxent.fit(tableau(rows), sigma=10).warnings


@pytest.mark.parametrize("negative", [False, True])
def test_unbounded_agrees_with_a_linear_program_on_the_raw_rows(negative):
    random, verdicts = np.random.default_rng(0), []
    for _ in range(40):
        rows = np.dstack([random.poisson(0.5, (3, 3)), random.integers(0, 3, (3, 3, 4))])
        rows[0, 0, 0] = 1
        gaps = np.array([b[1:] - a[1:] for one in rows for a in one if a[0] for b in one])
        best = linprog(-gaps.sum(0), -gaps, np.zeros(len(gaps)), bounds=(-int(negative), 1))
        fit = maxent.fit([tableau(one, "ABCD") for one in rows], allow_negative=negative)
        verdicts.append(-best.fun > 1e-6)
        assert fit.converged
        assert bool(fit.unbounded) == verdicts[-1]
    assert set(verdicts) == {True, False}


def test_large_data_with_a_rare_constraint_matches_its_compact_form():
    small = Tableaux.of(
        [tableau([[3, 0, 0], [1, 1, 0]]), tableau([[7, 0, 0], [1, 1, 1]], name="rare")]
    )
    large = maxent.fit(small.select([0] * 15_000 + [1]))
    compact = maxent.fit(replace(small, frequencies=[45_000, 15_000, 7, 1]))
    assert large.converged
    assert large.values == pytest.approx(compact.values, abs=1e-3)


def large_tableaux(kind):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 9, 7000)
    offsets, owners = np.append(0, sizes.cumsum()), np.arange(len(sizes)).repeat(sizes)
    violations = random.poisson(1, (len(owners), 10))
    scores = violations @ -random.uniform(0, 2, 10) * (kind != "noise")
    scores += random.gumbel(size=len(owners)) * (kind != "categorical")
    frequencies = scores == np.maximum.reduceat(scores, offsets[:-1])[owners]
    inputs, forms = map(str, range(len(sizes))), map(str, range(len(owners)))
    return Tableaux("ABCDEFGHIJ", inputs, offsets, forms, violations, frequencies)


@pytest.mark.parametrize("kind", ["variable", "categorical", "noise"])
def test_large_data_reaches_an_optimum(kind):
    tableaux = large_tableaux(kind)
    fit = maxent.fit(tableaux, sigma=10)
    weights, owners = np.array(fit.values), tableaux.row_tableau
    scores = tableaux.violations @ -weights
    logs = scores - np.logaddexp.reduceat(scores, tableaux.offsets[:-1])[owners]
    mass = np.exp(logs) * np.bincount(owners, tableaux.frequencies)[owners]
    slopes = ((mass - tableaux.frequencies) @ tableaux.violations - weights / 100) / mass.sum()
    assert fit.converged
    assert np.where(weights > 0, abs(slopes), slopes).max() < 1e-8
    assert fit.log_likelihood == pytest.approx(tableaux.frequencies @ logs, rel=1e-10)
    assert fit.iterations < 15
    assert not maxent.fit(tableaux, sigma=10, max_iterations=0).converged


def test_the_curvature_of_large_categorical_data_agrees_with_finite_differences():
    tableaux = large_tableaux("categorical")
    likelihood, weights = Likelihood.of_tableaux(tableaux), np.linspace(20, 90, 10)
    curvature = finite_differences(lambda w: likelihood(w)[1], weights)
    assert likelihood.information(weights) == pytest.approx(-curvature, abs=1e-4)
    assert len(maxent.fit(tableaux).unbounded) == 10


@pytest.mark.filterwarnings("error")
def test_huge_frequencies_give_the_same_weights():
    tableaux = large_tableaux("variable")
    huge = replace(tableaux, frequencies=tableaux.frequencies * 1e60)
    assert maxent.fit(huge).values == pytest.approx(maxent.fit(tableaux).values, abs=1e-5)


def test_hundreds_of_constraints():
    count = 450
    violations = np.zeros((2 * count, count))
    violations[1::2] = np.eye(count)
    names, offsets = list(map(str, range(count))), range(0, 2 * count + 1, 2)
    fit = maxent.fit(Tableaux(names, names, offsets, "ab" * count, violations, [3, 1] * count))
    assert fit.converged
    assert fit.values == pytest.approx([math.log(3)] * count, abs=1e-4)


def test_predicts_new_tableaux_by_constraint_name():
    fit = maxent.fit(tableau([[60, 0, 0], [30, 1, 0], [10, 0, 1]]))
    new = fit.predict(tableau([[0, 1, 0], [0, 0, 1]], "BA"))
    assert new.predicted == pytest.approx([0.25, 0.75])


def test_names_stay_text_and_results_pickle(tmp_path):
    names = ["<b>&", "=a_%"]
    fit = maxent.fit(tableau([[6, 0, 0], [3, 1, 0], [1, 0, 1]], names, r"$\x$"))
    assert "&lt;b&gt;&amp;" in fit._repr_html_()
    assert r"=a\_\%" in fit.to_latex()
    assert "\n =a_%," in fit.to_csv()
    assert pickle.loads(pickle.dumps(fit)).to_dict() == fit.to_dict()
    points = fit.plot(tmp_path / "fit.png").axes[0].lines[-1].get_xydata()
    assert points == pytest.approx(np.array([[0.6, 0.6], [0.3, 0.3], [0.1, 0.1]]))
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")


def test_one_name_may_be_dropped_without_a_list():
    data = maxent.TableauData(tableau([[3, 0, 1], [1, 1, 0]], ["Max", "Dep"]))
    assert data.without("Max").constraints == ("Dep",)


def test_a_ragged_sigma_is_an_error():
    with pytest.raises(fl.FstlearnError, match="sigma of B"):
        maxent.fit(tableau([[3, 0, 1], [1, 1, 0]]), sigma=[1, [2, 3]])


def test_no_winners_is_an_error():
    with pytest.raises(fl.FstlearnError, match="no winners"):
        maxent.fit(tableau([[0, 0, 1], [0, 1, 0]]))


def test_matches_the_peers_on_real_files(shared_data):
    folder, checked = shared_data / "tableaux", 0
    with (folder / "index.tsv").open(encoding="utf-8") as index:
        for row in csv.DictReader(index, delimiter="\t"):
            if not row["log_likelihood_no_prior"]:
                continue
            tableaux, checked = fl.read_tableaux(folder / row["file"]), checked + 1
            expected = float(row["log_likelihood_no_prior"])
            assert maxent.fit(tableaux).log_likelihood == pytest.approx(expected, abs=0.001)
            if peer := row["maxent.ot_log_likelihood_sigma10"]:
                assert maxent.fit(tableaux, 0, 10).log_likelihood > float(peer) - 0.001
    assert checked
    assert maxent.fit(fl.read_tableaux(folder / "hgr_hidden.txt")).log_likelihood > -9e-5
