import json
import math

import pytest

import fstlearn as fl

TABLEAU = "\t\t\t*Coda\tMax\npat\tpa\t80\t\t1\n\tpat\t20\t1\t\n"


@pytest.fixture
def coda(tmp_path):
    (tmp_path / "coda.txt").write_text(TABLEAU)
    return tmp_path / "coda.txt"


def test_fit_prints_json(cli, coda):
    found = json.loads(
        cli("maxent", "fit", coda, "--without", "Max", "--predictions", "--json").stdout
    )
    assert found["weights"] == {"*Coda": pytest.approx(math.log(4))}
    assert [row["predicted"] for row in found["predictions"]] == pytest.approx([0.8, 0.2])


def test_warnings_survive_a_table_format(cli, coda):
    result = cli("maxent", "fit", coda, "--format", "csv")
    assert result.stdout.startswith("constraint,weight,standard error\n*Coda,")
    assert "Not unique" in result.stderr


def test_a_prior_file_needs_its_convention(cli, coda, tmp_path):
    (tmp_path / "prior.txt").write_text("*Coda\t3\t0.04\nMax\t0\t0.04\n")
    command = "maxent", "fit", coda, "--prior", tmp_path / "prior.txt", "--json"
    assert "--prior-spread" in cli(*command).stderr
    found = json.loads(cli(*command, "--prior-spread", "variance").stdout)
    expected = fl.maxent.fit(fl.read_tableaux(coda), [3, 0], 0.2)
    assert found["weights"] == pytest.approx(expected.weights)


def test_test_predict_and_cross_validate(cli, coda):
    test = json.loads(cli("maxent", "test", coda, "--drop", "*Coda", "--json").stdout)
    assert test["statistic"] == pytest.approx(160 * math.log(1.6) + 40 * math.log(0.4))
    assert "0.7311" in cli("maxent", "predict", coda, "-w", "*Coda=2, Max=1").stdout
    sigmas = "--sigma", 0.01, "--sigma", 5
    assert "sigma 5," in cli("maxent", "cross-validate", coda, *sigmas, "--by", "token").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("80", "many", "line 2, column 3"), ("20", "-20", "line 3, column 3")],
)
def test_a_bad_cell_is_one_line(cli, coda, old, new, message):
    coda.write_text(TABLEAU.replace(old, new))
    result = cli("maxent", "fit", coda)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr


def test_pairs_with_frequencies_to_a_model_and_its_outputs(cli, grammars, tmp_path):
    pairs, model = tmp_path / "pairs.tsv", tmp_path / "cv.fstl"
    pairs.write_text("input\toutput\tfrequency\npat\tpa\t30\npat\tpat\t10\npa\tpa\t40\n")
    cli("maxent", "fit", grammars / "cv_syllables/system.toml", pairs, "-o", model)
    best = json.loads(cli("maxent", "outputs", model, "pat", "-n", 2, "--json").stdout)
    assert [row["output"] for row in best] == ["pa", "pat"]
    assert [row["probability"] for row in best] == pytest.approx([0.75, 0.25], abs=1e-4)
    assert cli("maxent", "outputs", model, "pa", "--sample", "-n", 2).stdout == "pa\tpa\n" * 2
    draws = cli("maxent", "outputs", model, *["pat"] * 30, "--sample", "-n", 1, "--seed", 0).stdout
    assert set(draws.splitlines()) == {"pat\tpa", "pat\tpat"}


def test_index_saves_a_whole_model_and_its_phonology(cli, grammars, tmp_path):
    folder = grammars / "harmony_palatalization"
    model, phonology = tmp_path / "opaque.fstl", tmp_path / "phonology.fstl"
    data = folder / "system.toml", folder / "opaque.tsv"
    options = "--no-faithfulness", "-o", model, "--phonology", phonology, "--richness", "is-e"
    found = json.loads(cli("maxent", "index", *data, *options, "--json").stdout)
    assert "Ident" not in found["weights"]
    test = found["richness_of_the_base"]
    assert not test["passed"]
    assert list(fl.load(phonology)(tuple(test["witness"]))) == test["output"]
    weaker = "--no-faithfulness", "--richness", "is-e", "--pooled", "--one-index"
    assert "on a segment, passed" in cli("maxent", "index", *data, *weaker).stdout
    word = (*found["lexicon"]["is"], "+", *found["lexicon"]["i"])
    assert fl.load(phonology)(word) == ("i", "ʃ", "i")
    assert fl.load(model).weights == found["weights"]
    assert cli("apply", model, "is-e", "is-i").stdout == "isi\niʃi\n"
    assert not json.loads(cli("evaluate", model, data[1], "--json").stdout)["errors"]
