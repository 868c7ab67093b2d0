import json
import os
import subprocess
import sys

import pynini
import pytest

import fstlearn as fl
from fstlearn.cli.main import COMMANDS


@pytest.fixture
def pairs(grammars):
    return grammars / "english" / "pairs.tsv"


@pytest.fixture
def model(cli, pairs, tmp_path):
    cli("learn", pairs, "-o", tmp_path / "english.fstl")
    return tmp_path / "english.fstl"


def test_what_learn_prints_is_a_rule_file_for_the_same_function(cli, pairs, model, tmp_path):
    (tmp_path / "english.rules").write_text(cli("learn", pairs).stdout, encoding="utf-8")
    assert fl.equivalent(fl.read_rules(tmp_path / "english.rules"), fl.load(model))
    assert cli("show", model).stdout == cli("learn", pairs).stdout


def test_the_export_composes_in_bare_pynini(cli, model, tmp_path):
    assert cli("export", model, "--tokens", "utf8", "-o", tmp_path / "e.fst").exit_code == 0
    with pynini.default_token_type("utf8"):
        lexicon = pynini.string_map([("DISHES", "dɪʃ+z")])
        assert ("DISHES" @ lexicon @ pynini.Fst.read(str(tmp_path / "e.fst"))).string() == "dɪʃɪz"


def test_a_word_without_output_is_reported_and_keeps_its_line(cli, model, tmp_path):
    text = "kæt+z\r\nkæq\r\n\r\nbʌs+z"
    (tmp_path / "words.txt").write_bytes(text.encode("utf-16"))
    for result in (cli("apply", model, input=text), cli("apply", model, tmp_path / "words.txt")):
        assert (result.stdout, result.exit_code) == ("kæts\n\n\nbʌsɪz\n", 1)
        assert result.stderr.startswith("line 2: Unknown segment 'q' in 'kæq'.")
    result = cli("apply", model, "kæt+z", "--json")
    assert json.loads(result.stdout) == {"input": "kæt+z", "output": "kæts"}


def test_apply_answers_each_line_before_the_next_arrives(model):
    command = [sys.executable, "-m", "fstlearn", "apply", model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write("kæt+z\n".encode())
        process.stdin.flush()
        assert process.stdout.readline().decode().strip() == "kæts"


def test_the_model_is_the_same_in_another_process(pairs, model, tmp_path):
    command = [sys.executable, "-m", "fstlearn", "learn", pairs, "-o", tmp_path / "again.fstl"]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True)
    assert (tmp_path / "again.fstl").read_bytes() == model.read_bytes()


def test_evaluate(cli, model, tmp_path):
    (tmp_path / "test.tsv").write_text("kæt+z\tkæts\nfʊt+z\tfit\n", encoding="utf-8")
    report = json.loads(cli("evaluate", model, tmp_path / "test.tsv", "--json").stdout)
    assert (report["accuracy"], report["copy_accuracy"]) == (0.5, 0)
    assert report["errors"] == [{"input": "fʊt+z", "expected": "fit", "actual": "fʊts"}]


@pytest.mark.parametrize("content", ["", "kat\ndog\n", "ga\tka\nɡi\tki\n"])
def test_a_failed_run_is_one_line_and_leaves_the_model(cli, model, tmp_path, content):
    before = model.read_bytes()
    (tmp_path / "bad.tsv").write_text(content, encoding="utf-8")
    result = cli("learn", tmp_path / "bad.tsv", "-o", model)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert model.read_bytes() == before


def test_the_data_is_never_overwritten(cli, tmp_path):
    (tmp_path / "pairs.tsv").write_text("ad\tat\n")
    assert cli("learn", tmp_path / "pairs.tsv", "-o", tmp_path / "pairs.tsv").exit_code == 1
    assert (tmp_path / "pairs.tsv").read_text() == "ad\tat\n"


def test_help_lists_every_command_without_loading_the_library():
    command = [sys.executable, "-X", "importtime", "-m", "fstlearn", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"  {name} " in result.stdout for name in COMMANDS)
    assert not {"numpy", "pynini"} & set(result.stderr.split())


def test_no_input_is_overwritten(cli, pairs, model, tmp_path):
    archive = tmp_path / "all.far"
    cli("export", model, "-o", archive, "--key", "english")
    before = archive.read_bytes(), model.read_bytes()
    for result in (
        cli("export", f"{archive}:english", "-o", archive),
        cli("learn", pairs, "--learner", "ostia", "--domain", model, "-o", model),
    ):
        assert "is an input of this command" in result.stderr
    assert (archive.read_bytes(), model.read_bytes()) == before


def test_a_missing_folder_is_reported_before_the_work(cli, tmp_path):
    result = cli("learn", tmp_path / "unread.tsv", "-o", tmp_path / "missing" / "model.fstl")
    assert "Cannot write" in result.stderr


def test_show_never_ignores_json(cli, model, tmp_path):
    result = cli("show", model, "-o", tmp_path / "english.dot", "--json")
    assert json.loads(result.stdout) == {"files": [str(tmp_path / "english.dot")]}
    assert cli("show", model, "--states", "-o", "a.svg").exit_code == 2


def interrupted_in_numba():
    error = SystemError("returned a result with an exception set")
    error.__cause__ = KeyboardInterrupt()
    return error


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "Interrupted"),
        (interrupted_in_numba(), 130, "Interrupted"),
        (OSError(28, "No space left on device"), 1, "No space left"),
        (MemoryError(), 1, "not enough memory"),
    ],
)
def test_being_stopped_is_one_line(cli, pairs, monkeypatch, error, status, message):
    def stopped(*arguments):
        raise error

    monkeypatch.setattr(fl, "learn", stopped)
    result = cli("learn", pairs)
    assert (result.exit_code, result.stderr.count("\n")) == (status, 1)
    assert message in result.stderr


def test_an_unseen_character_does_not_hide_the_end_of_a_word(cli, tmp_path):
    (tmp_path / "final.rules").write_text("d -> t / _ #")
    assert cli("apply", tmp_path / "final.rules", input="bad\u200b\n").stdout == "bat\n"


def test_derivations_show_the_rules_that_change_each_word(cli, tmp_path):
    rules = tmp_path / "a.rules"
    rules.write_text("Apocope: e -> ∅ / _ #\nDevoicing: d -> t / _ #\n", encoding="utf-8")
    shown = cli("apply", rules, "--derivations", "ade", "ad", "a").stdout
    assert shown == "ade\n  ad  Apocope\n  at  Devoicing\nad\n  at  Devoicing\na\n"
    facts = json.loads(cli("apply", rules, "--derivations", "--json", "ad").stdout)
    assert facts == {"input": "ad", "output": "at", "steps": [{"rule": "Devoicing", "form": "at"}]}


def test_a_file_of_the_wrong_kind_is_named_as_such(cli, grammars, tmp_path):
    (tmp_path / "rules.txt").write_text("d -> t / _ #\n")
    assert "end its name in .rules" in cli("apply", tmp_path / "rules.txt", "ad").stderr
    system = grammars / "cv_syllables" / "system.toml"
    assert "ot compile" in cli("apply", system, "at").stderr
    assert "ot contenders" in cli("ot", "show", system).stderr
    rules = (tmp_path / "rules.txt").rename(tmp_path / "a.rules")
    assert "--dialect foma" in cli("export", rules, "-o", tmp_path / "a.hfst").stderr
