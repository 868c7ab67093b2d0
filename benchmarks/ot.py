"""Finite-state OT: contenders, EVAL, compilation, and learning from surface forms.

python benchmarks/ot.py [--plot learning.svg] [--samples 5]
"""

import random
import statistics
from functools import partial
from pathlib import Path

import pynini
from common import Figure, argument_parser, print_table, seconds, timed

from fstlearn import ot
from fstlearn.machines.text.tokens import linear_fst

HERE = Path(__file__).parent
CV_SYSTEM = HERE.parent / "grammars" / "cv_syllables" / "system.toml"
SIZES = (1, 2, 5, 10, 20, 50, 100, 200)
LEARNERS = ("entropy", "likelihood", "markedness over faithfulness")


def random_words(system, count, lengths, draw):
    return [tuple(draw.choices(system.segments, k=draw.choice(lengths))) for _ in range(count)]


def contenders(system, theory, length):
    words = random_words(system, 40, [length], random.Random(0))
    search = partial(system.contenders, harmonic=theory == "HG")
    search(words[0])  # Loads the compiled loop.
    runs = [timed(partial(search, word)) for word in words]
    counts, times = [len(found) for found, _ in runs], [time for _, time in runs]
    print_table(
        f"{theory} contenders of 40 random words of {length} segments, 30 segments, 15 constraints",
        ["", "contenders", "time"],
        [
            ["median", f"{statistics.median(counts):,.0f}", seconds(statistics.median(times))],
            ["most", f"{max(counts):,}", seconds(max(times))],
        ],
    )


def pynini_eval(system, ranking):
    """Return EVAL in bare pynini: prune the candidates by one constraint after another."""
    gen = system.gen_fst().arcsort("ilabel")
    constraints = [system.constraint_fst(name).arcsort("ilabel") for name in ranking]

    def optima(word):
        lattice = pynini.compose(linear_fst(system.alphabet.encode(word)), gen).project("output")
        for constraint in constraints:
            best = pynini.prune(pynini.compose(lattice, constraint), weight=0.5)
            lattice = pynini.arcmap(best, map_type="rmweight")
        paths = lattice.paths()
        olabel, found = system.moves.olabel.tolist(), set()
        while not paths.done():
            found.add(
                system.alphabet.decode(filter(None, (olabel[m - 1] for m in paths.olabels())))
            )
            paths.next()
        return sorted(found)

    return optima


def evaluation(systems):
    rows = []
    for name, system in systems.items():
        words = random_words(system, 300, [10], random.Random(0))
        methods = partial(system.evaluate, ranking=system.names), pynini_eval(system, system.names)
        (ours, fast), (theirs, slow) = (timed(partial(each_of, f, words)) for f in methods)
        rows.append([name, seconds(fast), seconds(slow), f"{slow / fast:.1f}", str(ours == theirs)])
    header = ["system", "fstlearn", "pynini, pruning by each constraint", "ratio", "same outputs"]
    print_table("EVAL of 300 words of 10 segments", header, rows)


def each_of(function, items):
    return [function(item) for item in items]


def compilation(cv):
    (ranked, weighted), listing = timed(lambda: (cv.typology(), cv.typology(theory="hg")))
    grammars, compiling = timed(lambda: [cv.grammar(language.ranking) for language in ranked])
    sizes = [grammar.fst.num_states() for grammar in grammars]
    tied = sum(grammar.kind == "relation" for grammar in grammars)
    compiled = f"{min(sizes)} to {max(sizes)} states; {tied} have ties"
    print_table(
        "(C)V(C) theory",
        ["job", "result", "time"],
        [
            ["typologies", f"{len(ranked)} OT and {len(weighted)} HG languages", seconds(listing)],
            [f"compile {len(grammars)} grammars", compiled, seconds(compiling)],
        ],
    )


def sample(system, language, draw):
    """Return the outputs of random inputs, one of each tie. Some are empty, and go unobserved."""
    words = random_words(system, max(SIZES), range(1, 6), draw)
    return [draw.choice(system.evaluate(word, language.ranking)) for word in words]


def recovered(cv):
    """Return how many languages are learned from their surface forms, and the time for all."""
    languages, draw = cv.typology(), random.Random(0)
    samples = [sample(cv, language, draw) for language in languages]
    results, time = timed(lambda: [ot.learn_from_surface(cv, forms) for forms in samples])
    return sum(r.language == language for r, language in zip(results, languages, strict=True)), time


def learning_run(cv):
    found, time = recovered(cv)
    print_table(
        f"Learning each language afresh from the surface forms of {max(SIZES)} random inputs",
        ["recovered", "time for all"],
        [[f"{found} of {len(cv.typology())}", seconds(time)]],
    )


def successes(cv, learner, language, forms):
    """Yield (size, learner) for each that finds the language from the first forms."""
    learner.reset()
    for size, form in enumerate(forms, 1):
        learner.observe(form)
        heard = {form for form in forms[:size] if form}
        if size in SIZES and heard:
            yield from ((size, c) for c in LEARNERS[:2] if learner.result(c).language == language)
            # The baseline takes each form as its own input, and ranks faithfulness low.
            ranking = cv.rank([(form, form) for form in sorted(heard)], "bcd")
            winners = language.outputs.items()
            if all({str(o) for o in cv.optima(word, ranking)} == set(w) for word, w in winners):
                yield size, LEARNERS[2]


def mean_recovered(cv, num_samples):
    learner, draw = ot.SurfaceLearner(cv), random.Random(1)
    found = [
        success
        for language in list(cv.typology()) * num_samples
        for success in successes(cv, learner, language, sample(cv, language, draw))
    ]
    return {name: [found.count((n, name)) / num_samples for n in SIZES] for name in LEARNERS}


def learning_curves(cv, num_samples, plot):
    curves = mean_recovered(cv, num_samples)
    print_table(
        f"Languages recovered, of 12, by number of inputs (mean of {num_samples} samples)",
        ["learner", *map(str, SIZES)],
        [[name, *(f"{mean:.1f}" for mean in curve)] for name, curve in curves.items()],
    )
    if plot:
        draw_curves(curves, plot)


def draw_curves(curves, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(SIZES, curve, marker="o", label=name)
    axes.set(xscale="log", xlabel="random inputs", ylabel="languages recovered", ylim=(0, 12.5))
    axes.set_xticks(SIZES, map(str, SIZES))
    axes.legend()
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def figures(_, quick):
    if quick:
        return
    cv = ot.load_system(CV_SYSTEM)
    for theory, count in (("ot", 12), ("hg", 23)):
        yield Figure(f"{count} {theory} languages", len(cv.typology(theory=theory)) == count)
    yield Figure("languages recovered", recovered(cv)[0])
    for name, curve in mean_recovered(cv, 5).items():
        yield Figure(f"{name}, mean of the curve", statistics.mean(curve), 0.1)


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--plot", type=Path, default=Path("build/ot_learning.svg"))
    parser.add_argument("--samples", type=int, default=5)
    arguments = parser.parse_args()
    cv = ot.load_system(CV_SYSTEM)
    large = ot.load_system(HERE / "large_system.toml")
    compilation(cv)
    learning_run(cv)
    contenders(large, "OT", 15)
    contenders(large, "HG", 6)
    evaluation({"(C)V(C)": cv, "30 segments, 15 constraints": large})
    learning_curves(cv, arguments.samples, arguments.plot)


if __name__ == "__main__":
    main()
