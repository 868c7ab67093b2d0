"""Metrical feet: Tesar & Smolensky's candidates and 124 languages, long words, and compilation.

python benchmarks/feet.py [--data ../shared/data]
"""

import csv
import random
import statistics
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from common import Figure, argument_parser, print_table, seconds, timed

from fstlearn import maxent, ot

GRAMMARS = Path(__file__).parent.parent / "grammars"
METRICAL = GRAMMARS / "metrical_feet" / "system.toml"
CATEGORICAL = GRAMMARS / "categorical_feet" / "system.toml"
RANKINGS = 200
SIGMA = 100


def read_rows(data, name):
    """Return a file's rows, without the square brackets round its forms."""
    with (data / "stress" / name).open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [{column: cell.strip("[]") for column, cell in row.items()} for row in rows]


def read_languages(data):
    languages = defaultdict(list)
    for row in read_rows(data, "languages.tsv"):
        languages[row["language"]].append((row["input"], row["overt"]))
    return list(languages.values())


def candidate_rows(data):
    """Return the published rows and GEN's, each as input, overt form, parse and violations."""
    system = ot.load_system(METRICAL)
    theirs = [
        (row["input"], row["overt"], row["parse"], tuple(int(row[name]) for name in system.names))
        for row in read_rows(data, "candidates.tsv")
    ]
    ours = [
        (word, " ".join(candidate.output), str(candidate), candidate.violations)
        for word in dict.fromkeys(row[0] for row in theirs)
        for candidate in system.all_candidates(word)
    ]
    return theirs, ours


def ranked(pairs):
    """Learn with a system that is read afresh, so that nothing is kept from another language."""
    with suppress(ot.ConflictError):
        return ot.load_system(METRICAL).rank(pairs)


def gives(system, ranking, pairs):
    """Say whether each input has just its form, with each stratum in its order and reversed."""
    if ranking is None:
        return False
    orders = ranking.order, [name for stratum in ranking for name in stratum[::-1]]
    return all(system.evaluate(word, order) == [form] for order in orders for word, form in pairs)


def fitted(system, pairs):
    """Return the probability that MaxEnt gives to the least likely of the observed forms."""
    return min(maxent.fit_pairs(system, pairs, sigma=SIGMA).predictions.predicted)


def learning(languages):
    """Return, for ranking and for MaxEnt, how many languages are learned and each one's time."""
    system = ot.load_system(METRICAL)
    rankings, ranking_times = zip(*(timed(partial(ranked, p)) for p in languages), strict=True)
    least, times = zip(*(timed(partial(fitted, system, p)) for p in languages), strict=True)
    right = sum(gives(system, *each) for each in zip(rankings, languages, strict=True))
    return {
        "ranking": (right, ranking_times),
        "MaxEnt, every form over 50%": (sum(p > 0.5 for p in least), times),
        "MaxEnt, every form over 90%": (sum(p > 0.9 for p in least), times),
    }


def compiled_rankings(count):
    """Return the time for each random ranking that compiles to what EVAL gives on random words."""
    system, draw, times = ot.load_system(CATEGORICAL), random.Random(0), []
    for _ in range(count):
        ranking = draw.sample(system.names, len(system.names))
        words = [" ".join(draw.choices("LH", k=length)) for length in range(2, 22, 4)]
        with suppress(ot.NotFiniteStateError):
            grammar, time = timed(partial(system.grammar, ranking))
            if any(sorted(grammar.outputs(w)) != system.evaluate(w, ranking) for w in words):
                raise AssertionError(f"The compiled grammar differs from EVAL under {ranking}.")
            times.append(time)
    return times


def long_words():
    system, draw, rows = ot.load_system(METRICAL), random.Random(0), []
    for length in (10, 100, 1000):
        word = " ".join(draw.choices("LH", k=length))
        rankings = [draw.sample(system.names, len(system.names)) for _ in range(5)]
        times = [timed(partial(ot.load_system(METRICAL).evaluate, word, r))[1] for r in rankings]
        rows.append([length, seconds(statistics.median(times))])
    print_table("EVAL of a random word, median of 5 random rankings", ["syllables", "time"], rows)


def figures(data, quick):
    theirs, ours = candidate_rows(data)
    yield Figure("published candidates that GEN gives", len(set(theirs) & set(ours)))
    yield Figure("GEN gives no other", len(ours) == len(theirs))
    if not quick:
        for name, (count, _) in learning(read_languages(data)).items():
            yield Figure(f"languages, {name}", count, 2 * name.startswith("MaxEnt"))
        yield Figure("categorical rankings that compile", len(compiled_rankings(RANKINGS)))


def main():
    data = argument_parser(__doc__).parse_args().data
    theirs, ours = candidate_rows(data)
    counts = len(theirs), len(ours), len(set(theirs) & set(ours))
    print_table("Candidates", ["published", "from GEN", "the same"], [counts])
    languages = read_languages(data)
    print_table(
        f"Learning {len(languages)} languages from overt forms",
        ["learner", "languages", "median time", "longest"],
        [
            [name, count, seconds(statistics.median(times)), seconds(max(times))]
            for name, (count, times) in learning(languages).items()
        ],
    )
    long_words()
    times = compiled_rankings(RANKINGS)
    print_table(
        f"{RANKINGS} random rankings of the categorical system",
        ["compiled", "median time"],
        [[len(times), seconds(statistics.median(times))]],
    )


if __name__ == "__main__":
    main()
