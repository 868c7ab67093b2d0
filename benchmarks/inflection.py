"""Inflecting lemmas: 22 languages of SIGMORPHON 2020, invented languages, and a large lexicon."""

import resource
from itertools import product
from random import Random
from statistics import fmean, median

import conditioned_languages as conditioned
import invented_morphology as invented
import lookalike_languages as lookalikes
from common import Figure, argument_parser, print_table, seconds, timed

import fstlearn as fl
from fstlearn.bench.fixed_splits import learn_from_lemmas

QUICK = "ceb", "izh", "zul"
# Those whose dev files are not all but solved, and which were in view during development.
HARD = "ceb", "crh", "czn", "izh", "mao", "ood", "orm", "syc", "tgl", "xty", "zpv", "zul"
SEEDS = range(5)


def real_languages(data, dev=False, names=None):
    """Yield each language's name, its accuracy in percent, and the CPU time of learning it."""
    for split in fl.bench.splits(data / "inflection", dev=dev):
        if names is None or split.name in names:
            learned, time = timed(lambda split=split: learn_from_lemmas(list(split.data.train)))
            # Each line counts, as in the published figures, even if another has the same cell.
            yield split.name, 100 * fmean(learned(x) == y for x, y in split.data.test), time


def accuracy_of(train, test):
    """Return the percentage of some ((lemma, tags), form) pairs that are predicted from others."""
    forms = fl.learn_lexicon(train, "inflection", progress=False).apply_all([c for c, _ in test])
    return 100 * fmean(got == tuple(form) for got, (_, form) in zip(forms, test, strict=True))


def new_lemmas(data, names=HARD, size=1000):
    """Yield each language, and the accuracy on a quarter of the lemmas of its train and dev files.

    It learns from at most `size` forms of the others.
    """
    for name in names:
        paths = (data / "inflection" / f"{name}_{part}.tsv" for part in ("train", "dev"))
        words = [(cell, "".join(form)) for path in paths for cell, form in fl.read_paradigms(path)]
        random, lemmas = Random(0), sorted({lemma for (lemma, _), _ in words})
        random.shuffle(lemmas)
        random.shuffle(words)
        new = set(lemmas[: len(lemmas) // 4])
        train, test = ([w for w in words if (w[0][0] in new) == x] for x in (False, True))
        yield name, accuracy_of(train[:size], test)


def lookalike_languages(seed=1):
    """Yield each language, and the accuracy on new lemmas. Seed 0 was for development."""
    for language in lookalikes.LANGUAGES:
        yield language.__name__, accuracy_of(*lookalikes.task(language, seed))


def invented_languages(seeds):
    """Yield each device, and the percentage of the forms of new stems that are right."""
    for language in (*invented.BY_SHAPE, *invented.LEXICAL):
        yield language.__name__, fmean(accuracy_of(*invented.task(language, s)) for s in seeds)


def conditioned_languages(seeds=range(5, 15)):
    """Yield each condition, and the same percentage. Seeds 0 to 4 were for development."""
    for language in conditioned.LANGUAGES:
        yield language.__name__, fmean(accuracy_of(*conditioned.task(language, s)) for s in seeds)


def large_lexicon(lexemes=5000):
    """Return the accuracy on one cell in 100, and the CPU time of learning from the others."""

    def fifty_cells(stem, kind):
        forms = invented.harmony(stem, kind) | invented.alternants(stem, kind)
        owners = enumerate(("", "m", "niz", "si", "kuo"))
        return {
            f"{tags};PSS{n}": forms[tags] + x for (n, x), tags in product(owners, list(forms)[:10])
        }

    paradigms = invented.paradigms(fifty_cells, lexemes, seed=0)
    words = [((stem, tags), form) for stem, own in paradigms.items() for tags, form in own.items()]
    train = [word for number, word in enumerate(words) if number % 101]
    learned, time = timed(lambda: fl.learn_lexicon(train, "inflection", progress=False))
    return 100 * fmean(learned.inflect(*cell) == form for cell, form in words[::101]), time


def figures(data, quick):
    for name, accuracy, _ in real_languages(data, names=QUICK if quick else None):
        yield Figure(name, accuracy, noise=1)
    for name, accuracy in () if quick else new_lemmas(data):
        yield Figure(f"new lemmas of {name}", accuracy, noise=2)
    for name, accuracy in () if quick else lookalike_languages():
        yield Figure(f"like {name}", accuracy, noise=1.5)
    for name, accuracy in () if quick else (*invented_languages(SEEDS), *conditioned_languages()):
        yield Figure(f"invented {name}", accuracy, noise=0.5)


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--dev", action="store_true", help="score on the dev files")
    parser.add_argument("parts", nargs="*", default=["real", "new", "invented", "large"])
    arguments = parser.parse_args()
    if "real" in arguments.parts:
        results = list(real_languages(arguments.data, arguments.dev))
        _, scores, times = zip(*results, strict=True)
        rows = [(name, f"{score:.1f}", seconds(time)) for name, score, time in results]
        rows.append(("mean; median time", f"{fmean(scores):.1f}", seconds(median(times))))
        print_table("Real languages", ["Language", "Accuracy", "Time"], rows)
    if "new" in arguments.parts:
        for title, found in (
            ("Real", new_lemmas(arguments.data)),
            ("Lookalike", lookalike_languages()),
        ):
            scores = dict(found)
            scores["mean"] = fmean(scores.values())
            rows = [(name, f"{score:.1f}") for name, score in scores.items()]
            print_table(f"{title} languages: new lemmas", ["Language", "Accuracy"], rows)
    if "invented" in arguments.parts:
        found = *invented_languages(SEEDS), *conditioned_languages()
        rows = [(name, f"{score:.1f}") for name, score in found]
        print_table("Invented languages", ["Device", "Accuracy"], rows)
    if "large" in arguments.parts:
        score, time = large_lexicon()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        rows = [(f"{score:.1f}", seconds(time), f"{peak} MB")]
        print_table("5,000 lexemes of 50 cells", ["Accuracy", "Time", "Memory"], rows)


if __name__ == "__main__":
    main()
