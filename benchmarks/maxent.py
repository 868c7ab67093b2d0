"""MaxEnt: fits beside the peers', their time, and Nazarov's table.

python benchmarks/maxent.py --data ../shared/data [--only files|growth|machines|poster]
"""

import csv
from itertools import product
from pathlib import Path

import numpy as np
from common import Figure, argument_parser, print_table, seconds, timed
from scipy.optimize import minimize

import fstlearn as fl
from fstlearn import maxent, ot

GRAMMARS = Path(__file__).parent.parent / "grammars"
SIGMA, TOLERANCE = 10, 1e-8

LANGUAGES = {"T": "transparent", "O": "opaque", "E": "exceptional"}
SCENARIOS = {
    "1. No morphology": {"shared_morphemes": False, "faithfulness": False},
    "2. Shared morphemes": {"shared_morphemes": True, "faithfulness": False},
    "3. Shared morphemes, Ident": {"shared_morphemes": True, "faithfulness": True},
}
# Nazarov's averaged log-likelihoods for T, O, E and three random languages, one row a scenario.
POSTER = [
    [-0.02, -0.01, -0.005, -24, -24, -23],
    [-0.01, -0.01, -0.01, -44, -45, -43],
    [-0.003, -0.002, -0.002, -44, -44, -40],
]
READINGS = {
    "Richness of the Base: one form": {},
    "Pooled forms": {"pooled": True},
    "Pooled, one index": {"pooled": True, "one_index": True},
}
POSTER_PASSES = set(product(["2. Shared morphemes"], LANGUAGES))


def scipy_fit(tableaux):
    """The baseline: L-BFGS-B on a vectorized objective."""
    violations, starts = tableaux.violations, tableaux.offsets[:-1]
    sizes, counts = np.diff(tableaux.offsets), np.add.reduceat(tableaux.frequencies, starts)
    observed, total = tableaux.frequencies @ violations, counts.sum()

    def objective(weights):
        scores = violations @ -weights
        tops = np.maximum.reduceat(scores, starts)
        terms = np.exp(scores - tops.repeat(sizes))
        sums = np.add.reduceat(terms, starts)
        loss = observed @ weights + counts @ (np.log(sums) + tops)
        gradient = observed - (terms * (counts / sums).repeat(sizes)) @ violations
        penalty = weights @ weights / (2 * SIGMA**2)
        return (loss + penalty) / total, (gradient + weights / SIGMA**2) / total

    start = np.zeros(violations.shape[1])
    options = {"gtol": TOLERANCE, "ftol": 0}
    bounds = [(0, None)] * len(start)
    return minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)


def race(tableaux, repeats):
    """Our fit and SciPy's, with the same prior and the same bound on the gradient."""
    ours, our_time = timed(lambda: maxent.fit(tableaux, 0, SIGMA, tolerance=TOLERANCE), repeats)
    _, peer_time = timed(lambda: scipy_fit(tableaux), repeats)
    times = [seconds(our_time), seconds(peer_time), f"{peer_time / our_time:.1f}×"]
    return ours, times


def files_with_references(data):
    with (data / "tableaux" / "index.tsv").open(encoding="utf-8") as index:
        return [e for e in csv.DictReader(index, delimiter="\t") if e["log_likelihood_no_prior"]]


def files(data):
    rows = []
    for entry in files_with_references(data):
        tableaux = fl.read_tableaux(data / "tableaux" / entry["file"])
        with_prior, times = race(tableaux, repeats=5)
        free = [f"{maxent.fit(tableaux).log_likelihood:.4f}", entry["log_likelihood_no_prior"]]
        held = [f"{with_prior.log_likelihood:.4f}", entry["maxent.ot_log_likelihood_sigma10"]]
        rows.append([entry["file"], *free, *held, *times])
    header = ["File", "No prior", "Reference", "σ = 10", "maxent.ot", "Time", "SciPy", "Speed-up"]
    print_table("MaxEnt log-likelihoods on real files", header, rows)


def synthetic(rows, constraints=20, candidates=10):
    """Random tableaux in which half the constraints are special cases of the others."""
    random = np.random.default_rng(0)
    violations, half = random.poisson(1.0, (rows, constraints)), constraints // 2
    violations[:, half:] = random.binomial(violations[:, :half], random.uniform(0.05, 0.95, half))
    terms = np.exp(violations @ -random.uniform(0, 2, constraints)).reshape(-1, candidates)
    tokens = random.integers(1, 20, len(terms))
    frequencies = random.multinomial(tokens, terms / terms.sum(axis=1, keepdims=True))
    names = [f"C{number}" for number in range(constraints)]
    inputs, offsets = map(str, range(len(terms))), np.arange(0, rows + 1, candidates)
    forms = map(str, range(rows))
    return ot.Tableaux(names, inputs, offsets, forms, violations, frequencies.ravel())


def growth(_):
    rows = [[f"{size:,}", *race(synthetic(size), repeats=3)[1]] for size in (100_000, 1_000_000)]
    title = "MaxEnt fits of random tableaux (20 constraints, 10 candidates, σ = 10)"
    print_table(title, ["Rows", "Time", "SciPy", "Speed-up"], rows)


def machines(_):
    system = ot.load_system(GRAMMARS / "cv_syllables" / "system.toml")
    truth = {"Onset": 3, "NoCoda": 2, "Max": 4, "DepV": 4.5, "DepC": 3.5}
    teacher, random, rows = maxent.grammar(system, truth), np.random.default_rng(0), []
    for size in (100, 1000):
        words = ["".join(random.choice(list("ptae"), random.integers(3, 9))) for _ in range(size)]
        pairs = [(word, teacher.sample(word, seed=n)[0]) for n, word in enumerate(words)]
        fit, time = timed(lambda pairs=pairs: maxent.fit_pairs(system, pairs))
        errors = [f"{fit.weights[n]:.2f} ± {fit.standard_errors[n]:.2f}" for n in truth]
        rows.append([f"{size:,}", seconds(time), *errors])
    header = ["Pairs", "Time", *(f"{name} = {weight}" for name, weight in truth.items())]
    print_table("MaxEnt weights recovered from sampled pairs, over infinite GEN", header, rows)


def poster_languages(folder):
    """T, O and E, and three languages that give each input a random one of its 32 candidates."""
    languages = {key: fl.read_pairs(folder / f"{name}.tsv") for key, name in LANGUAGES.items()}
    candidates = list(map("".join, product("eoiu", "sʃ", "eoiu")))
    for seed in (1, 2, 3):
        random = np.random.default_rng(seed)
        languages[f"R{seed}"] = [(w, str(random.choice(candidates))) for w, _ in languages["T"]]
    return languages


def verdict(result, **reading):
    test = result.richness_of_the_base("is-e", **reading)
    return f"{'pass' if test else 'fail'} ({'' if test.exact else '≤ '}{test.probability:.3f})"


def sigma_rows():
    folder = GRAMMARS / "harmony_palatalization"
    system, languages = ot.load_system(folder / "system.toml"), poster_languages(folder)
    for sigma, (scenario, options) in product((30, 100, 300, 1000), SCENARIOS.items()):
        results = (
            maxent.learn_indexation(system, languages[key], sigma=sigma, **options)
            for key in LANGUAGES
        )
        yield [sigma, scenario, *(verdict(one, pooled=True, one_index=True) for one in results)]


def poster_rows():
    folder, rows = GRAMMARS / "harmony_palatalization", []
    system, languages = ot.load_system(folder / "system.toml"), poster_languages(folder)
    for (scenario, options), figures in zip(SCENARIOS.items(), POSTER, strict=True):
        for (language, pairs), figure in zip(languages.items(), figures, strict=True):
            result = maxent.learn_indexation(system, pairs, **options)
            verdicts = [verdict(result, **reading) for reading in READINGS.values()]
            fit = [f"{result.log_likelihood:.3f}", figure, len(result.indexed_constraints)]
            theirs = "pass" if (scenario, language) in POSTER_PASSES else "fail"
            rows.append([scenario, language, *fit, *verdicts, theirs])
    return rows


def poster(_):
    rows, time = timed(poster_rows)
    header = ["Scenario", "Language", "Log-likelihood", "Poster", "Indices"]
    header += [*READINGS, "Poster: fit and Richness"]
    print_table(f"Nazarov's table of indexed constraints ({seconds(time)})", header, rows)
    header = ["Sigma", "Scenario", *LANGUAGES]
    print_table("Pooled forms and one index, under other priors", header, list(sigma_rows()))


def figures(data, quick):
    """Log-likelihoods."""
    for entry in files_with_references(data):
        tableaux = fl.read_tableaux(data / "tableaux" / entry["file"])
        for prior, sigma in (("no prior", None), (f"σ = {SIGMA}", SIGMA)):
            fit = maxent.fit(tableaux, 0, sigma)
            yield Figure(f"{entry['file']}, {prior}", fit.log_likelihood, 0.001)
    for scenario, language, log_likelihood, *_ in () if quick else poster_rows():
        yield Figure(f"{scenario}, {language}", float(log_likelihood), 0.002)


def main():
    parts = {part.__name__: part for part in (files, growth, machines, poster)}
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for part in [parts[arguments.only]] if arguments.only else parts.values():
        part(arguments.data)


if __name__ == "__main__":
    main()
