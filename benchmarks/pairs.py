"""Held-out accuracy and speed of the default learner, and the speed of applying a grammar."""

import random
import resource
import tempfile
from itertools import product
from pathlib import Path
from statistics import mean

from common import Figure, argument_parser, cmudict_words, flap, print_table, seconds, timed

import fstlearn as fl
from fstlearn.base.reports import format_csv

SPLITS = 5
LEXICONS = [
    ("english", 1000, "98.4% (PLP)"),
    ("english", 4000, "99.7% (PLP)"),
    ("german", 200, "100% (PLP)"),
    ("german", 1000, "100% (PLP)"),
    ("turkish", 1000, "98.7% (D2L)"),
]
SIBILANTS = {"S", "Z", "SH", "ZH", "CH", "JH"}


def in_context(word):
    return zip(("#", *word), word, (*word[1:], "#"), strict=False)


def delete_stops(word):
    """T and D drop between N and an unstressed vowel."""
    return tuple(
        segment
        for before, segment, after in in_context(word)
        if not (segment in ("T", "D") and before == "N" and after.endswith("0"))
    )


def insert_stops(word):
    """T intrudes between N and a voiceless fricative."""
    return tuple(
        written
        for before, segment, _ in in_context(word)
        for written in ("T",) * (before == "N" and segment in ("F", "S", "SH", "TH")) + (segment,)
    )


def drop_r_then_flap(word):
    """R drops unless a vowel follows, and then T flaps."""
    return flap(tuple(s for _, s, after in in_context(word) if s != "R" or after[-1].isdigit()))


def harmonize_sibilants(word):
    """S and Z are SH and ZH if the next sibilant, at any distance, is one of SH, ZH, CH and JH."""
    result, is_palatal = [], False
    for segment in reversed(word):
        result.append(segment + "H" if is_palatal and segment in ("S", "Z") else segment)
        is_palatal = result[-1] not in ("S", "Z") if segment in SIBILANTS else is_palatal
    return tuple(reversed(result))


RULES = [
    ("flapping", flap, "0.34% (Gildea & Jurafsky)"),
    ("deletion", delete_stops, ""),
    ("insertion", insert_stops, ""),
    ("R loss, then flapping", drop_r_then_flap, ""),
    ("leftward sibilant harmony", harmonize_sibilants, ""),
]


def held_out(pairs, size, features):
    """Return the mean accuracy, copying accuracy and time, and the most states, over the splits."""
    results = []
    for seed in range(SPLITS):
        shuffled = random.Random(seed).sample(pairs, len(pairs))
        grammar, time = timed(lambda train=shuffled[:size]: fl.learn(train, features=features))
        score = fl.evaluate(grammar, shuffled[size:])
        results.append((score.accuracy, score.copy_accuracy, time, grammar.num_states))
    accuracies, baselines, times, states = zip(*results, strict=True)
    return mean(accuracies), mean(baselines), seconds(mean(times)), max(states)


def lexicon(data, language):
    pairs = sorted(set(fl.read_pairs(data / "pairs" / f"{language}.tsv")))
    return pairs, fl.read_features(data / "pairs" / f"{language}.features.tsv")


def lexicons(data):
    rows = []
    for language, size, published in LEXICONS:
        pairs, features = lexicon(data, language)
        accuracy, copying, time, states = held_out(pairs, size, features)
        task = f"{language.title()}, {size:,} pairs"
        rows.append([task, f"{copying:.1%}", published, f"{accuracy:.2%}", states, time])
    header = ["Task", "Copying", "Published", "Ours", "States", "Time"]
    print_table("Word accuracy on real lexicons", header, rows)


def cmudict_rules(words, features):
    rows = []
    for name, rule, published in RULES:
        accuracy, copying, time, states = held_out([(w, rule(w)) for w in words], 6250, features)
        rows.append([name, f"{1 - copying:.1%}", published, f"{1 - accuracy:.3%}", states, time])
    header = ["Rule", "Copying", "Published", "Ours", "States", "Time"]
    print_table("Word error on rules over CMUdict, from 6,250 pairs", header, rows)


def scaling(words, features):
    rows = []
    for size in (10_000, 100_000):
        pairs = [(w, drop_r_then_flap(w)) for w in random.Random(0).sample(words, size)]
        _, time = timed(lambda pairs=pairs: fl.learn(pairs, features=features))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        rows.append([f"{size:,}", seconds(time), f"{peak:.0f} MB"])
    print_table("Learning two rules over CMUdict", ["Pairs", "Time", "Peak of the process"], rows)


def garbled(form, segments, rate, rng):
    """Drop, replace or add a segment at about this share of the places."""
    return tuple(
        written
        for kept in form
        for written in (
            rng.choice([(), (rng.choice(segments),), (kept, rng.choice(segments))])
            if rng.random() < rate
            else (kept,)
        )
    )


def noise(data):
    pairs, features = lexicon(data, "turkish")
    segments, rows = sorted({segment for _, form in pairs for segment in form}), []
    for rate, size in product((0.02, 0.08, 1), (200, 10_000)):
        rng = random.Random(0)
        shuffled = rng.sample(pairs, len(pairs))
        train = [(word, garbled(form, segments, rate, rng)) for word, form in shuffled[:size]]
        grammar, time = timed(lambda train=train: fl.learn(train, features=features))
        accuracy = fl.evaluate(grammar, shuffled[size:]).accuracy
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        cells = f"{len(grammar.exceptions) / size:.0%}", f"{accuracy:.1%}", seconds(time)
        rows.append([f"{rate:.0%}", f"{size:,}", *cells, f"{peak:.0f} MB"])
    header = ["Segments garbled", "Pairs", "Exceptions", "Held out", "Time", "Peak of the process"]
    print_table("Turkish with noise", header, rows)


def high_vowel_harmony(data):
    """D2L learns one alternation, so both learners get inputs in which only H is left open."""
    words, features = lexicon(data, "turkish")
    pairs = [
        (
            " ".join(a if a == "H" else b for a, b in zip(word, surface, strict=True)),
            " ".join(surface),
        )
        for word, surface in words
    ]
    random.Random(0).shuffle(pairs)
    return pairs, features


def beside_d2l(data):
    from algophon.models.D2L import D2L

    pairs, features = high_vowel_harmony(data)
    # D2L reads its table from a file, and spells an unspecified value 0.
    folder = tempfile.TemporaryDirectory()
    table = Path(folder.name, "features.tsv")
    table.write_text(format_csv([("SEG", *features.features), *features.as_rows()[1:]], "\t"))
    rows = []
    for size in (1000, 10_000):
        train, test = pairs[:size], pairs[-3000:]
        peer, peer_time = timed(lambda train=train: D2L(str(table)).train(train))
        ours, time = timed(lambda train=train: fl.learn(train, features=features))
        accuracies = (
            f"{score:.2%}" for score in (peer.accuracy(test), fl.evaluate(ours, test).accuracy)
        )
        rows.append(
            [
                f"{size:,}",
                *accuracies,
                seconds(peer_time),
                seconds(time),
                f"{peer_time / time:.1f}×",
            ]
        )
    header = ["Pairs", "D2L's accuracy", "Ours", "D2L's time", "Ours", "Ratio"]
    print_table("Turkish high-vowel harmony, beside D2L from the algophon package", header, rows)


def spliced(words, count):
    """Return distinct words, each the start of one word and the end of another."""
    rng, made = random.Random(0), {}
    while len(made) < count:
        first, second = rng.choices(words, k=2)
        made[first[: len(first) // 2] + second[len(second) // 2 :]] = None
    return list(made)


def applying(data, words, features):
    flapping = fl.learn([(" ".join(w), " ".join(flap(w))) for w in words[::10]], features=features)
    pairs = fl.read_pairs(data / "pairs" / "english.tsv")
    english, lexicon = fl.learn(pairs), [word for word, _ in pairs]
    rows = []
    for name, grammar, inputs in [
        ("ARPAbet, all different", flapping, list(map(" ".join, spliced(words, 500_000)))),
        ("IPA, all different", english, spliced(lexicon, 500_000)),
        (
            "IPA, drawn from a lexicon of 19,000",
            english,
            random.Random(0).choices(lexicon, k=500_000),
        ),
    ]:
        ours, time = timed(lambda g=grammar, inputs=inputs: g.apply_all(inputs), repeats=3)
        fst = grammar.to_fst("byte")
        theirs, peer = timed(lambda f=fst, inputs=inputs: [(w @ f).string() for w in inputs])
        if ours != theirs:
            raise SystemExit(f"{name}: the outputs differ")
        rows.append([name, seconds(peer), seconds(time), f"{peer / time:.0f}×"])
    header = ["500,000 words", "`(word @ fst).string()`", "`apply_all`", "Ratio"]
    print_table("Applying a grammar", header, rows)


def figures(data, quick):
    for language, size, _ in LEXICONS:
        if not quick or (language, size) in [("english", 1000), ("german", 200)]:
            pairs, features = lexicon(data, language)
            yield Figure(f"{language}, {size} pairs", held_out(pairs, size, features)[0], 0.0005)
    if quick:
        return
    pairs, features = high_vowel_harmony(data)
    for size in (1000, 10_000):
        accuracy = fl.evaluate(fl.learn(pairs[:size], features=features), pairs[-3000:]).accuracy
        yield Figure(f"turkish high vowels, {size} pairs", accuracy, 0.0005)
    words, arpabet = cmudict_words(), fl.read_features(data / "cmudict" / "arpabet.features.tsv")
    for name, rule, _ in RULES:
        accuracy = held_out([(word, rule(word)) for word in words], 6250, arpabet)[0]
        yield Figure(f"CMUdict, {name}", accuracy, 0.00005)


if __name__ == "__main__":
    data = argument_parser(__doc__).parse_args().data
    noise(data)
    words = cmudict_words()
    arpabet = fl.read_features(data / "cmudict" / "arpabet.features.tsv")
    scaling(words, arpabet)
    lexicons(data)
    beside_d2l(data)
    cmudict_rules(words, arpabet)
    applying(data, words, arpabet)
