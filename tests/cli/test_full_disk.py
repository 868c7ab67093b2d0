"""On a full disk every writer fails in one line, and leaves the earlier files as they were."""

import shlex
from contextlib import contextmanager

import pynini
import pytest

import fstlearn as fl

resource = pytest.importorskip("resource")

PAIRS = "{g}/final_devoicing/pairs.tsv"
CV = "{g}/cv_syllables/system.toml"
VARIATION = "{g}/cluster_variation/tableaux.txt"
HARMONY = "{g}/harmony_palatalization/system.toml {g}/harmony_palatalization/opaque.tsv"
VOWELS = "{g}/nez_perce/inventory.tsv"
WRITERS = [
    *(f"learn {PAIRS} -o a.{suffix}" for suffix in ("fstl", "rules", "fst", "far", "att")),
    "learn-lexicon {g}/nine_words/deletion.tsv --learner isl2 -o a.fstl",
    "learn-lexicon {g}/nine_words/deletion.tsv --learner isl2 --trace steps",
    *(f"export {{model}} -o a.{suffix}" for suffix in ("fst", "far", "att")),
    *(f"compose {{model}} {{model}} -o a.{suffix}" for suffix in ("fstl", "far")),
    *(f"show {{model}} -o a.{suffix}" for suffix in ("dot", "svg", "png", "pdf")),
    *(f"hierarchy tree {VOWELS} -o a.{suffix}" for suffix in ("svg", "tex", "csv")),
    f"hierarchy compile {VOWELS} -o a.fstl",
    f"hierarchy survey {VOWELS} -o a.csv",
    f"hierarchy survey {VOWELS} --plot a.svg",
    "ot rank {g}/hiatus/tableaux.txt --hasse a.svg",
    *(f"ot convert {VARIATION} -o a.{suffix}" for suffix in ("txt", "csv")),
    f"ot compile {CV} -r 'Onset, NoCoda, DepV, DepC >> Max' -o a.fstl",
    f"ot learn {CV} {{g}}/cv_syllables/forms.txt -o a.fstl",
    f"maxent fit {CV} {{g}}/cluster_variation/pairs.tsv --sigma 1 -o a.fstl",
    f"maxent fit {VARIATION} --plot a.svg",
    f"maxent index {HARMONY} --max-indices 1 -o a.fstl",
    f"maxent index {HARMONY} --max-indices 1 --phonology a.fstl",
    "bench -t final-devoicing --write-samples samples",
]


@contextmanager
def room_for(size):
    """The system refuses to write past this size, as it does when the disk is full."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_loses_nothing(command, cli, grammars, tmp_path, monkeypatch):
    model, folder = tmp_path / "model.fstl", tmp_path / "out"
    if "{model}" in command:
        cli("learn", PAIRS.format(g=grammars), "-o", model)
    folder.mkdir()
    monkeypatch.chdir(folder)
    arguments = shlex.split(command.format(g=grammars, model=model))
    assert cli(*arguments).exit_code == 0
    largest = max(map(len, contents(folder).values()))
    for path in contents(folder):
        path.write_text("The earlier file.")
    earlier = contents(folder)
    # With room for all but the largest of a set, none of the set may change.
    for size in (0, largest * 9 // 10):
        with room_for(size):
            result = cli(*arguments)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1), result.output
        assert result.stderr.startswith("Error: Cannot write ")
        assert contents(folder) == earlier


def test_a_machine_never_meets_another_machines_symbols(tmp_path):
    """Here the machine is the smallest file of the set, and is written first."""
    small, large = fl.parse_rules("a -> b"), fl.learn([("x" * 9, "y" * 9)])
    fl.export(small, tmp_path / "a.att", "segments")
    earlier = contents(tmp_path)
    table = pynini.SymbolTable()
    for symbol in ("<eps>", "x", "y", "unused" * 200):
        table.add_symbol(symbol)
    with room_for(500), pytest.raises(fl.FstlearnError, match=r"Cannot write .*syms"):
        fl.export(large, tmp_path / "a.att", table)
    assert contents(tmp_path) == earlier


def test_the_results_of_a_sweep_are_replaced_together(tmp_path):
    results = fl.bench.run("tree", "final-devoicing")
    results.save(tmp_path)
    for path in contents(tmp_path):
        path.write_text("The earlier file.")
    earlier = contents(tmp_path)
    with room_for(3000), pytest.raises(fl.FstlearnError, match=r"Cannot write .*svg"):
        results.save(tmp_path)
    assert contents(tmp_path) == earlier
