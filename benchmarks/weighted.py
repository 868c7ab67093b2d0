"""Weighted rules beside Phonetisaurus: spelling to sound, sound change, and the rates of a rule."""

import os
import random
import re
import subprocess
import unicodedata
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from common import Figure, argument_parser, cmudict_spellings, print_table, seconds, timed

import fstlearn as fl
from fstlearn import bench
from fstlearn.machines.arcs import count_arcs

RATES = {"[^aeiou]": 0.8, "[aeiou]": 0.25, "$": 0.55}


def runs(learners, targets, sizes=None, time_limit=120):
    samples = sizes and bench.Random(sizes)
    return list(bench.run(learners, targets, samples, time_limit=time_limit, jobs=1))


def error_rows(found):
    for learner in dict.fromkeys(run.learner for run in found):
        own = [run for run in found if run.learner == learner]
        times = [run.cpu_seconds or 0 for run in own]
        errors = [1 - (run.accuracy or 0) for run in own]
        memory = f"{max(run.peak_megabytes or 0 for run in own):,.0f} MB"
        each = " ".join(f"{100 * error:.1f}" for error in errors)
        yield [
            learner,
            f"{mean(errors):.2%}",
            seconds(mean(times)),
            seconds(max(times)),
            memory,
            each,
        ]


def cmudict_split():
    """Return CMUdict's spellings as a split. 5,000 are kept for tuning."""
    pairs = cmudict_spellings()
    random.Random(0).shuffle(pairs)
    return bench.split(pairs[:100_000], pairs[105_000:], name="cmudict")


def peer_seconds(pairs, words):
    """Return the CPU times of Phonetisaurus's programs to learn and to pronounce."""
    import phonetisaurus

    def spelt(word):
        return unicodedata.normalize("NFD", word).replace(" ", "@")

    with TemporaryDirectory() as folder:
        model, listed = Path(folder, "model.fst"), Path(folder, "words.txt")
        start = sum(os.times()[2:4])
        phonetisaurus.train({spelt(word): [sounds.split()] for word, sounds in pairs}, model)
        listed.write_text("\n".join(map(spelt, words)), "utf-8")
        command = ["phonetisaurus-g2pfst", f"--model={model}", f"--wordlist={listed}"]
        before, environment = sum(os.times()[2:4]), os.environ | phonetisaurus.guess_environment()
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return before - start, sum(os.times()[2:4]) - before


def speed(data, language):
    """Return the arcs, and the times to learn and to pronounce 10,000 new words."""
    pairs = fl.read_pairs(data / "g2p" / f"{language}_train.tsv")
    texts = [word for word, _ in pairs]
    halves = ((a, b) for step in (1, 7, 99) for a, b in zip(texts, texts[step:], strict=False))
    words = [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in halves][:10_000]
    grammar, learning = timed(lambda: fl.learn(pairs, "weighted"))
    machines, compiling = timed(lambda: grammar.to_cascade("byte"))
    pronouncing = timed(lambda: grammar.apply_all(words))[1]
    times = zip((learning + compiling, pronouncing), peer_seconds(pairs, words), strict=True)
    cells = [cell for a, b in times for cell in (seconds(a), seconds(b), f"{b / a:.1f}×")]
    return [language, f"{sum(map(count_arcs, machines)):,}", *cells]


def rate_error(seed):
    """Return the worst error in the rates of a deletion, from one token of each of 3,000 words."""
    generator, pairs = random.Random(seed), {}
    while len(pairs) < 3000:
        parts = [
            [*"ptkbmlsn", *[""] * 6],
            "aeiou",
            ["", "", "t", "n", "st", "nt"],
        ] * generator.randint(1, 3)
        word = spoken = "".join(map(generator.choice, parts))
        for following, rate in RATES.items():
            site = f"(?<=[sn])t(?={following})"
            spoken = re.sub(site, lambda _, p=rate: "tT"[generator.random() < p], spoken)
        pairs[word] = spoken.replace("T", "")
    grammar = fl.learn(pairs, "weighted")
    found = [grammar.probability(f"mist{rest}", f"mis{rest}") for rest in ("ka", "a", "")]
    return max(abs(a - b) for a, b in zip(found, RATES.values(), strict=True))


def figures(data, quick):
    yield Figure(
        "Rates of a rule, 1 less the worst error", 1 - max(map(rate_error, range(5))), 0.01
    )
    (french,) = runs("weighted", data / "cascades" / "latin_french_train.tsv")
    yield Figure("Latin to French", french.accuracy, 0.03)
    if not quick:
        found = runs("weighted", bench.splits(data / "g2p", dev=True))
        yield Figure("SIGMORPHON 2020, dev", mean(run.accuracy for run in found), 0.004)


def main():
    parser = argument_parser(__doc__)
    parts = ["g2p", "small", "french", "rates", "speed", "cmudict"]
    parser.add_argument("parts", nargs="*", default=parts, help=f"some of {', '.join(parts)}")
    parser.add_argument("--learners", default="weighted,auto,phonetisaurus")
    arguments = parser.parse_args()
    data, learners = arguments.data, arguments.learners.split(",")
    tasks = {
        "g2p": lambda: runs(learners, data / "g2p"),
        "small": lambda: runs(learners, data / "g2p", 800),
        "french": lambda: runs(learners, data / "cascades" / "latin_french_train.tsv"),
        "cmudict": lambda: runs(learners, cmudict_split(), time_limit=1200),
    }
    for part in arguments.parts:
        if part == "rates":
            print(f"\nWorst error in a rate, in 5 samples: {max(map(rate_error, range(5))):.3f}")
        elif part == "speed":
            speed(data, "geo")  # This loads the compiled loops, before anything is timed.
            files = sorted((data / "g2p").glob("*_train.tsv"))
            rows = [speed(data, file.name.split("_")[0]) for file in files]
            peer = ["Phonetisaurus", "Ratio"]
            header = ["Language", "Arcs", "Learning", *peer, "10,000 words", *peer]
            print_table("Speed", header, rows)
        else:
            header = ["Learner", "Word error", "Mean time", "Longest", "Memory", "Each"]
            print_table(part, header, list(error_rows(tasks[part]())))


if __name__ == "__main__":
    main()
