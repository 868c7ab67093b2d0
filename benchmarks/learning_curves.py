"""How much of the suite each learner identifies, beside the OSTIAs of pyfoma and sigmapie."""

from statistics import fmean, median

from common import Figure, argument_parser, print_table, seconds

from fstlearn import bench

SAMPLES = {
    "100 random words": bench.Random(100),
    "1,000 random words": bench.Random(1000),
    "3,000 Zipfian tokens, 2% noise": bench.Zipfian(3000, noise=0.02),
}


def totals(runs):
    """Return the cells of a learner's row. A failed run has an accuracy of 0."""
    runs = [run for run in runs if run.status != "skipped"]
    return [
        f"{sum(run.exact is True for run in runs)} of {len(runs)}",
        f"{fmean(run.accuracy or 0 for run in runs):.1%}",
        f"{fmean(run.copy_accuracy for run in runs):.1%}",
        sum(run.status == "timeout" for run in runs),
        seconds(median(run.seconds for run in runs)),
    ]


def compare(title, learners, sample, **options):
    results = bench.run(learners, "suite", sample, **options)
    rows = [[name, *totals(run for run in results if run.learner == name)] for name in learners]
    header = ["Learner", "Exact", "Held out", "Copying the input", "Timeouts", "Median time"]
    print_table(title, header, rows)


def figures(_, quick):
    jobs = [("ostia", "characteristic samples", bench.Characteristic(local=False))]
    jobs += [(learner, *sample) for sample in SAMPLES.items() for learner in ("tree", "ostia")]
    for learner, title, sample in () if quick else jobs:
        runs = bench.run([learner], "suite", sample, seeds=1, time_limit=60)
        yield Figure(f"{learner}, {title}", sum(run.exact is True for run in runs))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--time-limit", type=float, default=5)
    arguments = parser.parse_args()
    options = {"seeds": arguments.seeds, "time_limit": arguments.time_limit}
    # The samples assume that states are merged shortest first, which pyfoma does not do.
    ostias = [
        name for name in bench.available_learners() if name in ("ostia", "pyfoma", "sigmapie")
    ]
    compare(
        "The suite, OSTIA's characteristic samples",
        ostias,
        bench.Characteristic(local=False),
        **options,
    )
    for title, sample in SAMPLES.items():
        compare(f"The suite, {title}", ["tree", "ostia"], sample, **options)


if __name__ == "__main__":
    main()
