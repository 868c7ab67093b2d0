"""Learning stress and syllable rules from pairs, in each notation.

The patterns are attested ones, after Hayes (1995) and Gordon (2002), applied to invented words by
functions that share no code with the library. Training words have up to six syllables (eight
where a pattern needs them), and test words three more. The real Latin words come from the data
folder.
"""

import re
from random import Random
from typing import NamedTuple

from common import Figure, argument_parser, print_table, seconds, timed
from stress_patterns import HARDER, SIMPLE, Syllable, latin, main_on

import fstlearn as fl

PAIRS, HELD_OUT = 300, 500
ONSETS = [*"ptkbdgsmnlr" * 2, "pr", "tr", "kr", "br", "pl", "kl"]
CODAS = [*[""] * 9, *"nmsrl"]
VOWELS = [*"aeiou" * 3, "aː", "eː", "iː", "oː", "uː"]
ARPABET = dict(zip("aeiou", ("AH", "EH", "IH", "AO", "UH"), strict=True))
ARPABET |= {"aː": "AA", "eː": "EY", "iː": "IY", "oː": "OW", "uː": "UW", "ə": "ER"}
NOTATIONS = ("before syllable", "before vowel", "accent", "digit", "dots")
PATTERNS = SIMPLE | HARDER
# In words of up to six syllables, these are the same as simpler patterns, or as each other.
NEED_EIGHT = "Indonesian", "Piro", "Estonian", "Ioway-Oto", "Chugach", "Malakmalak"


def random_words(random, count, longest):
    """Return distinct words. A coda and the next onset never make a cluster that begins words."""
    words = {}
    while len(words) < count:
        parts = ONSETS, VOWELS, CODAS
        size = random.choice([1, *[*range(2, longest + 1)] * 3])
        words[tuple(Syllable(*map(random.choice, parts)) for _ in range(size))] = None
    return list(words)


def varied(words, random):
    """Return words in which some vowels are schwa, and some first syllables have no onset."""
    words = [
        [s._replace(vowel="ə") if random.random() < 0.15 else s for s in word] for word in words
    ]
    return [(w[0]._replace(onset=w[0].onset * (random.random() < 0.8)), *w[1:]) for w in words]


def written(word, stress, notation):
    """Write a word, with the level of stress that some of its syllables have, or with None."""
    pieces = []
    for at, (onset, vowel, coda) in enumerate(word):
        level = (stress or {}).get(at, 0)
        mark, accent = ["", "ˈ", "ˌ"][level], ["", "\u0301", "\u0300"][level]
        if notation == "digit":
            digit = "" if stress is None else str(level)
            pieces += [*onset.upper(), ARPABET[vowel] + digit, *coda.upper()]
        elif notation == "accent":
            pieces.append(onset + vowel[0] + accent + vowel[1:] + coda)
        else:
            is_before_vowel = notation == "before vowel"
            pieces.append((onset + mark if is_before_vowel else mark + onset) + vowel + coda)
    return {"digit": " ", "dots": "."}.get(notation, "").join(pieces)


class Result(NamedTuple):
    accuracy: float
    rules: int
    time: float
    grammar: fl.Grammar


def score(train, test, matters=lambda output: output):
    grammar, time = timed(lambda: fl.learn(train))
    outputs = grammar.apply_all([word for word, _ in test])
    right = sum(
        matters(fl.segments.normalize(output or "")) == matters(fl.segments.normalize(wanted))
        for output, (_, wanted) in zip(outputs, test, strict=True)
    )
    return Result(right / len(test), len(grammar.rules), time, grammar)


def invented(pair_of, seed, longest=6, is_varied=False):
    random = Random(seed)
    train, test = random_words(random, PAIRS, longest), random_words(random, HELD_OUT, longest + 3)
    if is_varied:
        train, test = varied(train, random), varied(test, random)
    test = [word for word in test if word not in train]
    return score(*(list(map(pair_of, words)) for words in (train, test)))


def stress_result(name, notation, seed=0):
    def pair(word):
        return written(word, None, notation), written(word, PATTERNS[name](word), notation)

    longest = 8 if any(language in name for language in NEED_EIGHT) else 6
    return invented(pair, f"{name} {notation} {seed}", longest, name not in SIMPLE)


def coda_devoicing(word):
    codas = [{"s": "z", "m": "b", "n": "d"}.get(s.coda, s.coda) for s in word]
    # A stop before a liquid would begin the next syllable.
    onsets = [s.onset[0] for s in word[1:]] + [""]
    codas = [coda * (onset not in ("l", "r")) for coda, onset in zip(codas, onsets, strict=True)]
    return tuple(
        "".join(
            s.onset + s.vowel + coda.translate(table) for s, coda in zip(word, codas, strict=True)
        )
        for table in ({}, str.maketrans("zbd", "spt"))
    )


def lengthening(word, is_stressed=False):
    short = [syllable._replace(vowel=syllable.vowel[0]) for syllable in word]
    stress = main_on(-2)(word) if is_stressed else None
    long = [
        s._replace(vowel=s.vowel + "ː" * (not s.coda and (not stress or at in stress)))
        for at, s in enumerate(short)
    ]
    return written(short, None, "before syllable"), written(long, stress, "before syllable")


def reduction(word):
    stress = latin(word)
    reduced = [
        s._replace(vowel="ə") if s.vowel == "a" and n not in stress else s
        for n, s in enumerate(word)
    ]
    return written(word, None, "accent"), written(reduced, stress, "accent")


def tone_rule(change, tones):
    """Return a maker of pairs, given what each tone becomes after one and before another."""

    def pair(word):
        random = Random(str(word))
        old = [random.choice(tones) for _ in word]
        new = map(change, [None, *old], old, [*old[1:], None])
        return tuple(
            "".join(
                s.onset + s.vowel[0] + (s.coda + tone if tone[0] in "˥˦˧˨˩" else tone + s.coda)
                for s, tone in zip(word, each, strict=False)
            )
            for each in (old, new)
        )

    return pair


PROCESSES = {
    "coda devoicing": coda_devoicing,
    "open-syllable lengthening": lengthening,
    "penultimate stress, and lengthening under it": lambda word: lengthening(word, True),
    "Latin stress, and reduction outside it": reduction,
    "third-tone sandhi, in tone letters": tone_rule(
        lambda _, tone, after: "˧˥" if tone == after == "˨˩˦" else tone, ["˥", "˧˥", "˨˩˦", "˥˩"]
    ),
    "high tone doubling, in accents": tone_rule(
        lambda before, tone, _: before if before == "\u0301" else tone, ["\u0301", *"\u0300" * 2]
    ),
}


def real_latin(data, marks, fold=None):
    """Learn the marks that are kept in training, and score the place of main stress.

    The held-out words are the data's own, or else one tenth of them all.
    """

    def pairs(part):
        rows = fl.read_pairs(data / "cascades" / f"latin_french_{part}.tsv")
        words = [word.replace("ˌ", "ˌ" * ("ˌ" in marks)) for word, _ in rows]
        return [(re.sub("[ˈˌ]", "", word), word) for word in words]

    train, test = pairs("train"), pairs("test")
    if fold is not None:
        every = train + test
        train, test = [pair for n, pair in enumerate(every) if n % 10 != fold], every[fold::10]
    # Clitics have no main stress, and some compounds have two.
    test = [pair for pair in test if pair[1].count("ˈ") == 1]
    return score(train, test, lambda output: output.replace("ˌ", ""))


def figures(data, quick):
    for number, name in enumerate(SIMPLE):
        for notation in NOTATIONS if not quick else [NOTATIONS[number // 5]] * (number % 5 == 0):
            yield Figure(f"{name}, {notation}", stress_result(name, notation).accuracy, 0.005)
    for number, name in enumerate(HARDER) if not quick else ():
        notation = NOTATIONS[number % len(NOTATIONS)]
        yield Figure(f"{name}, {notation}", stress_result(name, notation).accuracy, 0.01)
    for name, pair in PROCESSES.items() if not quick else ():
        yield Figure(name, invented(pair, name).accuracy, 0.005)
    for marks in ("ˈ", "ˈˌ") if not quick else ():
        yield Figure(f"real Latin, trained with {marks}", real_latin(data, marks).accuracy, 0.008)


def main():
    data, rows = argument_parser(__doc__).parse_args().data, []
    results = {name: [stress_result(name, each) for each in NOTATIONS] for name in PATTERNS}
    results |= {name: [invented(pair, name)] for name, pair in PROCESSES.items()}
    results |= {f"real Latin, trained with {m}": [real_latin(data, m)] for m in ("ˈ", "ˈˌ")}
    for name, some in results.items():
        accuracy, rules, time, _ = zip(*some, strict=True)
        rows.append([name, f"{min(accuracy):.1%}", max(rules), seconds(max(time))])
    print_table("The worst over the notations", ["pattern", "held out", "rules", "time"], rows)
    folds = [real_latin(data, "ˈ", fold).accuracy for fold in range(10)]
    print(f"\nReal Latin, over ten folds: {sum(folds) / len(folds):.1%}")


if __name__ == "__main__":
    main()
