"""The provable learners' speed and accuracy, beside the OSTIAs of pyfoma and sigmapie."""

import random
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from importlib.util import find_spec
from io import StringIO
from statistics import median

from common import Figure, argument_parser, cmudict_words, flap, print_table, seconds, timed

import fstlearn as fl
from fstlearn import bench
from fstlearn.bench import peers


def solid(pairs):
    return [("".join(word), "".join(output)) for word, output in pairs]


def accuracy(data, grammar):
    return data.scores_of(grammar.apply_all(data.test_words)).accuracy


def beside_peers(sigmapie_length):
    """t -> d / d _ from all short strings, tested on longer ones."""
    target, rows = fl.parse_rules("segments: a d t\nt -> d / d _"), []
    for length in sorted({sigmapie_length, 8}):
        data = bench.Exhaustive(length).draw(target)
        ours, our_time = timed(partial(fl.learn, solid(data.train), "ostia"), repeats=5)
        results = {"fstlearn": (ours, our_time)}
        for name, learn in {"pyfoma": peers.pyfoma_ostia, "sigmapie": peers.sigmapie_ostia}.items():
            if find_spec(name) and (name == "pyfoma" or length <= sigmapie_length):
                with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
                    learn(data.train[:4])  # Neither imports nor progress bars count against a peer.
                    results[name] = timed(partial(learn, data.train))
        for name, (grammar, time) in results.items():
            cells = [f"{accuracy(data, grammar):.1%}", seconds(time), f"{time / our_time:,.0f}"]
            rows.append([length, f"{len(data.train):,}", name, grammar.num_states, *cells])
    header = ["Length", "Pairs", "Tool", "States", "Held out", "Time", "Times ours"]
    print_table("OSTIA, t -> d / d _, all strings up to a length", header, rows)


def identified(count, seeds=5):
    """Yield whether OSTIA finds each random target from so many strings, and its time."""
    for seed in range(seeds):
        target = bench.random_target(states=30, alphabet_size=10, seed=seed)
        pairs = solid(bench.Random(count).draw(target, seed).train)
        learned, time = timed(partial(fl.learn, pairs, "ostia"))
        yield learned.machine == target.grammar.machine, time


def random_targets():
    rows = []
    for count in (10_000, 30_000):
        exact, times = zip(*identified(count), strict=True)
        rows.append([f"{count:,}", f"{sum(exact)} of {len(exact)}", seconds(median(times))])
    header = ["Strings", "Exact target", "Median time"]
    print_table("OSTIA, random 30-state targets over 10 symbols", header, rows)


def flapping_splits(seeds=3):
    pairs = [(word, flap(word)) for word in cmudict_words()]
    for seed in range(seeds):
        random.Random(seed).shuffle(pairs)
        grammar, time = timed(partial(fl.learn, pairs[:50_000], "ostia"))
        yield bench.Dataset(tuple(pairs[:50_000]), tuple(pairs[50_000:])), grammar, time


def flapping():
    rows = []
    for seed, (data, grammar, time) in enumerate(flapping_splits()):
        scores = f"{accuracy(data, grammar):.1%}", f"{data.copy_accuracy:.1%}"
        rows.append([seed, grammar.num_states, *scores, seconds(time)])
    header = ["Split", "States", "Held out", "Copying the input", "Time"]
    print_table("OSTIA, CMUdict flapping, 50,000 pairs", header, rows)


def scaling():
    """Each learner on a rule of its own class, from random strings."""
    segments, sizes = "segments: a b d e i k n o s t", (10_000, 100_000, 1_000_000)
    drawn = bench.Random(sizes[-1]).draw(fl.parse_rules(f"{segments}\na -> a")).train
    words = ["".join(word) for word, _ in drawn]
    del drawn
    tasks = [
        ("ISLFLA", "isl", {"k": 2}, "t -> d / _ d"),
        ("OSLFIA", "osl", {"k": 2}, "t -> d / d _ (output)"),
        ("SOSFIA", "sosfia", {"k": 2, "tier": "a e i o"}, "e -> i / i _ (tier {a, e, i, o})"),
    ]
    rows = []
    for name, learner, options, rule in tasks:
        target = fl.parse_rules(f"{segments}\n{rule}")
        pairs, cells = list(zip(words, target.apply_all(words), strict=True)), []
        for size in sizes:
            learned, time = timed(partial(fl.learn, pairs[:size], learner, **options))
            cells.append(seconds(time) + ("" if fl.equivalent(learned, target) else ", wrong"))
        rows.append([name, f"`{rule}`", *cells])
    header = ["Learner", "Target", *(f"{size:,} pairs" for size in sizes)]
    print_table("Growth with the sample", header, rows)


def figures(_, quick):
    for count in () if quick else (10_000, 30_000):
        yield Figure(f"30-state targets, {count} strings", sum(e for e, _ in identified(count)))
    for seed, (data, grammar, _) in enumerate(() if quick else flapping_splits()):
        yield Figure(f"CMUdict flapping, split {seed}", accuracy(data, grammar))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--sigmapie-length", type=int, default=5, help="it takes minutes on longer strings"
    )
    beside_peers(parser.parse_args().sigmapie_length)
    random_targets()
    flapping()
    scaling()


if __name__ == "__main__":
    main()
