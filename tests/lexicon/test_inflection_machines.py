"""The machines of an inflector give what it gives, when run by pynini alone."""

from itertools import product
from random import Random

import pynini
import pytest

import fstlearn as fl
from fstlearn.lexicon.inflection.chooser import MOST_FORMS
from fstlearn.lexicon.inflection.operation_machines import operation_machine
from fstlearn.lexicon.inflection.operations import (
    C1,
    C2,
    MOVED,
    PLACES,
    V1,
    V2,
    Exponence,
    Operation,
)

WORDS = ["".join(word) for size in range(5) for word in product("ak ti", repeat=size)]


def through(machines, text):
    lattice = pynini.accep(pynini.escape(text), token_type="utf8")
    for machine in machines:
        lattice = pynini.compose(lattice, machine).project("output")
    return lattice


def best(machines, text):
    return pynini.shortestpath(through(machines, text)).string("utf8")


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "it"),
        ("k", ""),
        ("ta", "i"),
        ("", C1 + "a" + V1),
        ("", "t" + C1 + V1 + C2),
        ("a", C1 + C2 + V2),
        (V1 + C1, C1 + V1),
    ],
)
def test_an_operation_and_its_machine_agree(place, old, new):
    operation = Operation(False, place, old, new)
    fst = operation_machine(operation, {letter: ord(letter) for letter in "ak ti"}).to_fst()
    for word in Random(0).sample(WORDS, 120):
        outputs = set(through([fst], word).paths(output_token_type="utf8").ostrings())
        assert outputs == {operation.apply(word)} - {None}, word


@pytest.mark.parametrize(
    ("exponence", "lemma", "form"),
    [
        (Exponence(inner=(Operation(False, "C*", "", "um"),)), "trabaho", "trumabaho"),
        (Exponence(("", "nag" + C1 + V1)), "sulat", "nagsusulat"),
        (
            Exponence(inner=(Operation(True, "x*", "a", "ä"),), suffix=("", "er")),
            "Landsmann",
            "Landsmänner",
        ),
        (
            Exponence(("", "ge"), suffix=("en", "t")),
            "sagen",
            "gesagt",
        ),
        (Exponence(suffix=("", "h" + V1 + "n")), "työ", "työhön"),
        (Exponence(inner=(Operation(False, "", V1 + C1, C1 + V1),)), "akit", "kait"),
        (Exponence(("an", MOVED), suffix=("en", "t")), "ansagen", "sagt an"),
    ],
)
def test_an_exponence_is_applied_and_undone(exponence, lemma, form):
    assert exponence.apply(lemma) == form
    assert exponence.undo(form) == {lemma}


def mixed_language(count):
    """Infixes, copies, umlaut, harmony and noise, in words with capitals, spaces and brackets."""
    random = Random(3)
    for _ in range(count):
        stem = "".join(
            random.choice("Ktm[") + random.choice("aoi") for _ in range(random.randint(1, 3))
        )
        forms = {
            "V;PST": stem[0] + "um" + stem[1:],
            "V;FUT": f"ne {stem[:2]}{stem}",
            "V;PRS;SG": stem[:-1] + "ü" + random.choice("ssst"),
            "V;PRS;PL": stem + stem[-1] + ("lir" if stem[-1] == "i" else "lar"),
        }
        yield from (((stem, tags), forms[tags]) for tags in random.sample(sorted(forms), 2))


@pytest.fixture(scope="module")
def mixed():
    return fl.learn_lexicon(list(mixed_language(30)), "inflection").including(["V;PST;PL"], "z")


def test_the_cascade_gives_each_form_its_weight(mixed):
    machines = mixed.to_cascade("utf8")
    for lemma, tags in product(
        [*mixed.lemmas[:4], "tazi", "a", "mKoto [i"], [*mixed.tags, "V;PST;PL"]
    ):
        word = f"{lemma}+{tags}"
        lattice = pynini.determinize(through(machines, word).rmepsilon(), delta=1e-6)
        best = pynini.shortestpath(lattice, nshortest=MOST_FORMS)
        paths = best.paths(input_token_type="utf8", output_token_type="utf8").items()
        costs, own = (
            {form: float(w) for _, form, w in paths},
            dict(mixed.outputs(word, weights=True)),
        )
        assert sorted(costs.values()) == pytest.approx(sorted(own.values()), abs=1e-3), word
        # Forms may tie for the last place.
        assert all(
            costs.get(x, max(costs.values())) == pytest.approx(own[x], abs=1e-3) for x in own
        )
        assert mixed.inflect(lemma, tags) == mixed.n_best(word, 1)[0].form


def test_the_machines_count_syllables_and_know_natural_classes():
    random = Random(0)
    sizes = [1, 2, 3, 4] * 12
    lemmas = ["".join(random.choice("ptkbdg") + "a" for _ in range(n))[::-1] for n in sizes]
    words = [((x, "N;ESS"), x + ("on", "ide")[len(x) // 2 % 2]) for x in lemmas]
    words += [((x, "N;PL"), x + "zs"[x[-1] in "ptk"]) for x in lemmas]
    machines = fl.learn_lexicon(words, "inflection").including([], "fv").to_cascade("utf8")
    asked = ["at" * 5 + "+N;ESS", "at" * 6 + "+N;ESS", "adaf+N;PL", "atav+N;PL"]
    expected = ["at" * 5 + "ide", "at" * 6 + "on", "adafs", "atavz"]
    assert [best(machines, word) for word in asked] == expected


def test_the_machines_take_hangul_apart_and_put_it_together():
    stems = [a + b for a, b in product("가노수미", "바도구")]
    words = [((x + "다", "V;FUT"), x[0] + chr(ord(x[1]) + 8) + " 거야") for x in stems]
    inflector = fl.learn_lexicon(words, "inflection")
    machines = inflector.to_cascade("utf8")
    for lemma, form in (("가바다", "가발 거야"), ("무소다", "무솔 거야")):
        assert inflector.inflect(lemma, "V;FUT") == best(machines, f"{lemma}+V;FUT") == form
    assert ("무소다", "V;FUT") in inflector.analyse("무솔 거야", guess=True)


def test_total_reduplication_is_named_and_left_as_a_mark_by_the_machines():
    lemmas = "buku", "rumah", "anak", "sekolah", "kucing", "pelajaran"
    inflector = fl.learn_lexicon([((x, "N;PL"), f"{x}-{x}") for x in lemmas], "inflection")
    assert "total reduplication" in str(inflector)
    assert inflector.inflect("halaman", "N;PL") == "halaman-halaman"
    assert ("halaman", "N;PL") in inflector.analyse("halaman-halaman", guess=True)
    machines = inflector.to_cascade("utf8")
    assert best(machines, "rumah+N;PL") == "rumah-rumah"
    assert best(machines, "halaman+N;PL") == "halaman-⧉"


def test_the_machines_run_backwards(mixed):
    lemma = mixed.lemmas[-1]
    form = mixed.inflect(lemma, "V;PST")
    assert f"{lemma}+V;PST" in mixed.underlying_forms(form)
    found = through([mixed.inverse().to_fst("utf8")], form).paths(output_token_type="utf8")
    assert set(found.ostrings()) - {f"{lemma}+V;PST;PL"} == set(map("+".join, mixed.analyse(form)))
    with pytest.raises(fl.BudgetError, match="to_cascade"):
        mixed.to_fst()


def test_an_exported_archive_inflects(grammars, cli, tmp_path):
    cli("learn-lexicon", grammars / "inflection/nouns.tsv", "-o", tmp_path / "nouns.fstl")
    assert cli("export", tmp_path / "nouns.fstl", "-o", tmp_path / "nouns.far").exit_code == 0
    result = cli("apply", tmp_path / "nouns.far", "pelin+N;GEN;PL", "mesi+N;NOM;PL")
    assert result.stdout.split() == ["pelinlernen", "medeler"]
