"""Typology, ranking and file reading on finite tableaux, beside OTSoft's results and plain code.

python benchmarks/tableaux.py --data ../shared/data
"""

import csv
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import Figure, argument_parser, print_table, seconds, timed
from scipy.optimize import linprog

import fstlearn as fl
from fstlearn import ot

DEMOTION = ("rcd", "bcd", "lfcd")


def random_tableaux(inputs, candidates, constraints, most):
    """Uniform violations from 0 to `most`. The winners are those of the columns' own order."""
    marks = np.random.default_rng(0).integers(0, most + 1, (inputs, candidates, constraints))
    costs = marks @ (most + 1) ** np.arange(constraints)[::-1]
    return ot.Tableaux(
        [f"Max{n}" if n % 3 == 1 else f"M{n}" for n in range(constraints)],
        [f"input{n}" for n in range(inputs)],
        np.arange(inputs + 1) * candidates,
        [f"form{n}" for n in range(inputs * candidates)],
        marks.reshape(-1, constraints),
        (costs == costs.min(axis=1, keepdims=True)).ravel(),
    )


def plain_typology(marks):
    """Count languages by ranking from the top, with one visit to each set of live candidates."""
    start = np.ones(marks.shape[:2], dtype=bool)
    columns = marks.transpose(2, 0, 1)
    seen, pending, count = {start.tobytes()}, [start], 0
    while pending:
        alive = pending.pop()
        live_marks = np.where(alive, columns, np.inf)
        survivors = live_marks == live_marks.min(axis=2, keepdims=True)
        decisive = (survivors != alive).any(axis=(1, 2))
        count += not decisive.any()
        for state in survivors[decisive]:
            if (key := state.tobytes()) not in seen:
                seen.add(key)
                pending.append(state)
    return count


def plain_hg_typology(tableaux):
    """Count languages by adding a tableau at a time, with a linear program for each extension."""
    width = len(tableaux.constraints)
    languages = [np.zeros((0, width))]
    for tableau in tableaux:
        marks = np.unique(tableau.violations, axis=0)
        extensions = (
            np.vstack([rows, np.delete(marks, winner, axis=0) - marks[winner]])
            for rows in languages
            for winner in range(len(marks))
        )
        languages = [rows for rows in extensions if plain_weights(rows).success]
    return len(languages)


def plain_weights(rows):
    return linprog(np.ones(rows.shape[1]), -rows, -np.ones(len(rows)), bounds=(1, None))


def beside_otsoft(folder):
    """Yield each file's entry, which of our rankings are OTSoft's, our languages and their time."""
    for entry in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        if not entry["languages"]:
            continue
        tableaux = fl.read_tableaux(folder / entry["file"])
        languages, duration = timed(partial(ot.typology, tableaux), 3)
        same = [
            str(levels(tableaux, m)) == entry[f"{m}_strata"]
            for m in DEMOTION
            if entry[f"{m}_strata"]
        ]
        yield entry, same, languages, duration


def agreement_with_otsoft(folder):
    rows = []
    for entry, same, languages, duration in beside_otsoft(folder):
        strata = f"{sum(same)} of {len(same)}" if same else "none published"
        rows.append([entry["file"], strata, len(languages), entry["languages"], seconds(duration)])
    header = ["File", "Rankings equal to OTSoft's", "Languages", "OTSoft's", "Typology time"]
    print_table("Published tableaux", header, rows)


def levels(tableaux, method):
    strata = ot.rank(tableaux, method).strata
    level = {name: number for number, stratum in enumerate(strata, 1) for name in stratum}
    return [level[name] for name in tableaux.constraints]


def typology_speed():
    rows = []
    for most in (1, 2, 3):
        tableaux = random_tableaux(30, 8, 10, most)
        ours = timed(partial(ot.typology, tableaux, ties="together"), 3)
        plain = timed(partial(plain_typology, tableaux.violations.reshape(30, 8, 10)))
        rows.append([f"OT, 30 × 8 × 10, violations 0 to {most}", *comparison(ours, plain)])
    tableaux = random_tableaux(8, 5, 6, 3)
    ours = timed(partial(ot.typology, tableaux, "hg", ties="together"), 3)
    plain = timed(partial(plain_hg_typology, tableaux))
    rows.append(["HG, 8 × 5 × 6, violations 0 to 3", *comparison(ours, plain)])
    header = ["Tableaux × candidates × constraints", "Languages", "Plain search's", "fstlearn"]
    print_table("Typology of random tableaux", [*header, "Plain NumPy and SciPy", "Ratio"], rows)


def comparison(ours, plain):
    (languages, our_time), (count, plain_time) = ours, plain
    ratio = f"{plain_time / our_time:.0f}×"
    return [len(languages), count, seconds(our_time), seconds(plain_time), ratio]


def large_file_speed():
    import pandas as pd

    rows = []
    for size in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "tableaux.csv"
            ot.write_tableaux(random_tableaux(size // 4, 4, 10, 3), path)
            tableaux, reading = timed(partial(fl.read_tableaux, path))
            _, bare = timed(partial(pd.read_csv, path))
        ranking = [timed(partial(ot.rank, tableaux, method))[1] for method in (*DEMOTION, "hg")]
        rows.append([f"{size:,}", *map(seconds, [reading, bare, *ranking])])
    header = ["Rows", "read_tableaux", "pandas.read_csv (cells only)", "RCD", "BCD", "LFCD", "HG"]
    print_table("Large files with 10 constraints", header, rows)


def conditions_speed():
    rows = []
    for size in (4_000, 40_000):
        marks = np.random.default_rng(0).choice([0, 0, 0, 1, 1, 2], (size, 5, 30))
        winners = np.lexsort(marks.transpose(2, 0, 1)[::-1])[:, :1] == np.arange(5)
        tableaux = ot.Tableaux(
            [f"C{n}" for n in range(30)],
            map(str, range(size)),
            np.arange(size + 1) * 5,
            list("abcde") * size,
            marks.reshape(-1, 30),
            winners.ravel(),
        )
        with tempfile.TemporaryDirectory() as folder:
            ot.write_tableaux(tableaux, path := Path(folder) / "tableaux.txt")
            _, time = timed(lambda path=path: str(ot.rank(fl.read_tableaux(path))))
        rows.append([f"{size:,}", seconds(time)])
    print_table("Reading, ranking and conditions, 5 × 30", ["Tableaux", "Time"], rows)


def figures(data, _):
    for entry, same, languages, _ in beside_otsoft(data / "tableaux"):
        agrees = all(same) and len(languages) == int(entry["languages"])
        yield Figure(f"{entry['file']}, as OTSoft", agrees)


if __name__ == "__main__":
    data = argument_parser(__doc__).parse_args().data
    if (data / "tableaux").is_dir():
        agreement_with_otsoft(data / "tableaux")
    typology_speed()
    large_file_speed()
    conditions_speed()
