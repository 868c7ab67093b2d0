"""Each learner at a usual size and at ten times that, in Python and as a command."""

import re
import tempfile
from functools import partial
from pathlib import Path
from random import Random

from commands import EXAMPLES, cpu_time
from common import argument_parser, cmudict_spellings, cmudict_words, print_table, seconds, timed
from stress import PATTERNS, random_words, written

import fstlearn as fl
from fstlearn import ot

FEET = EXAMPLES / "metrical_feet/system.toml"
LAWS = ("T IY0", "CH IY0"), ("IY0", "IH0"), ("K S", "S"), ("N D", "N")


def stress(count, random):
    pattern = PATTERNS["moraic trochees (Fijian)"]
    for word in random_words(random, count, 6):
        yield [written(word, marks, "before syllable") for marks in (None, pattern(word))]


def variable(count, random):
    for word in map(" ".join, random.sample(cmudict_words(), count)):
        yield word, re.sub(r"(?<=[A-Z]) [TD]$", "", word) if random.random() < 0.4 else word


def spelling(count, random):
    return random.sample(cmudict_spellings(), count)


def sound_laws(count, random):
    for word in map(" ".join, random.sample(cmudict_words(), count)):
        changed = word
        for old, new in LAWS:
            changed = re.sub(rf"\b{old}\b", new, changed)
        yield word, changed


def inflection(data, count, random):
    lines = (data / "inflection/crh_train.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in random.sample(lines, count)]


def feet(count, random):
    system, words = ot.load_system(FEET), set()
    ranking = system.rank(fl.read_pairs(FEET.with_name("pairs.tsv")))
    while len(words) < count:
        words.add(" ".join(random.choices("LH", k=random.randint(2, 7 if count < 100 else 10))))
    return [(word, *system.evaluate(word, ranking)) for word in sorted(words)]


def learn(path, learner="auto"):
    return fl.learn(fl.read_pairs(path), learner)


def jobs(data):
    """Return each job's usual size, its rows, its function and its command."""
    return {
        "Stress": (300, stress, learn, ["learn"]),
        "A variable rule": (3000, variable, learn, ["learn"]),
        "English spelling": (1000, spelling, learn, ["learn"]),
        "Four sound laws": (
            400,
            sound_laws,
            partial(learn, learner="cascade"),
            ["learn", "--learner", "cascade"],
        ),
        "Crimean Tatar inflection": (
            500,
            partial(inflection, data),
            lambda path: fl.learn_lexicon(fl.read_paradigms(path)),
            ["learn-lexicon"],
        ),
        "A ranking from overt stress": (
            62,
            feet,
            lambda path: ot.load_system(FEET).rank(fl.read_pairs(path)),
            ["ot", "rank", FEET],
        ),
    }


def main():
    data, table = argument_parser(__doc__).parse_args().data, []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.tsv")
        for name, (usual, rows, function, command) in jobs(data).items():
            table.append([name, f"{usual:,}"])
            for count in (usual, 10 * usual):
                path.write_text("\n".join(map("\t".join, rows(count, Random(0)))), "utf-8")
                times = timed(partial(function, path), 2)[1], cpu_time([*command, path], folder)
                table[-1] += map(seconds, times)
    header = ["Job", "Words", "Python", "Command", "Ten times: Python", "Command"]
    print_table("Learning at two sizes", header, table)


if __name__ == "__main__":
    main()
