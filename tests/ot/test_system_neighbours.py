"""Metathesis and fusion, against a brute force that lists correspondences."""

import random
from collections import Counter

import numpy as np
import pytest

import fstlearn as fl
from fstlearn import maxent, ot
from tests.ot import system_oracles as oracle

FEATURES = {
    "m": {"syl": "-", "nasal": "+", "labial": "+"},
    "n": {"syl": "-", "nasal": "+", "labial": "-"},
    "p": {"syl": "-", "nasal": "-", "labial": "+"},
    "t": {"syl": "-", "nasal": "-", "labial": "-"},
    "a": {"syl": "+", "nasal": "-", "labial": "-"},
}
CHANGES = {"m": "mn", "n": "mn", "p": "pt", "t": "pt", "a": "a"}
CONSTRAINTS = [
    ot.Ban("*NC", "[+nasal] C[-nasal]"),
    ot.Ban("*C#", "C #"),
    ot.Max("Max"),
    ot.Ident("Place", "labial"),
    ot.Ident("Nasal", "nasal", once=True),
    ot.Ident("Released", "labial", context="_ a", on="output"),
    ot.Ident("Initial", "labial nasal", context="# _"),
    ot.Linearity("Linearity"),
    ot.Linearity("Final", "C", context="_ [] #"),
    ot.Uniformity("Uniformity"),
    ot.Dep("Dep"),
]


def differences(first, second, *features):
    return sum(FEATURES[first][name] != FEATURES[second][name] for name in features)


def fusions(first, second):
    sources = FEATURES[first].items() | FEATURES[second].items()
    return {s for blend, row in FEATURES.items() if row.items() <= sources for s in CHANGES[blend]}


def outputs_from(word, start):
    """Yield lists of output segments, each with the places in the input that it comes from."""
    if start == len(word):
        yield []
        return
    first, second = word[start], word[start + 1 : start + 2]
    heads = [(1, []), *((1, [(s, (start,))]) for s in CHANGES[first])]
    if second and second != first:
        pairs = ((late, early) for late in CHANGES[first] for early in CHANGES[second])
        heads += [(2, [(early, (start + 1,)), (late, (start,))]) for late, early in pairs]
    if second and "a" not in (first, second):
        heads += [(2, [(s, (start, start + 1))]) for s in fusions(first, second)]
    for size, head in heads:
        yield from (head + rest for rest in outputs_from(word, start + size))


def candidates(word):
    found = []
    for output in outputs_from(word, 0):
        form = "".join(segment for segment, _ in output)
        links = [(i, o) for o, (_, sources) in enumerate(output) for i in sources]
        crossed = [i for i, o in links for j, p in links if i < j and o > p]
        marks = (
            sum(form[n] in "mn" and form[n + 1] in "pt" for n in range(len(form) - 1)),
            int(form.endswith(tuple("mnpt"))),
            len(word) - len(links),
            sum(differences(word[i], form[o], "labial") for i, o in links),
            sum(differences(word[i], form[o], "nasal") for i, o in links),
            sum(
                differences(word[i], form[o], "labial")
                for i, o in links
                if form[o + 1 : o + 2] == "a"
            ),
            sum(differences(word[i], form[o], "labial", "nasal") for i, o in links if i == 0),
            len(crossed),
            sum(i == len(word) - 2 and word[i] != "a" for i in crossed),
            len(links) - len(form),
            0,
        )
        found.append((form or "∅", marks))
    return found


def make(**more):
    gen = ot.Gen(change="labial", delete=True, reorder=True, fuse="C C", **more)
    return ot.System("m n p t a", CONSTRAINTS, gen, FEATURES)


@pytest.fixture(scope="module")
def system():
    return make()


@pytest.mark.parametrize("word", ["np", "aa", "anp", "npa", "mtta", "panta"])
def test_candidates_and_optima_equal_brute_force(system, word):
    expected, draw = candidates(word), random.Random(0)
    listed = system.all_candidates(word)
    assert Counter((str(each), each.violations) for each in listed) == Counter(expected)
    contenders = oracle.rows(system.contenders(word))
    for _ in range(30):
        order = draw.sample(range(len(CONSTRAINTS)), len(CONSTRAINTS))
        best = oracle.best(expected, oracle.under_order(order))
        assert oracle.rows(system.optima(word, [system.names[n] for n in order])) == best
        assert best <= contenders


def test_a_boundary_does_not_keep_neighbours_apart(system):
    plain, split = (system.all_candidates(word) for word in ("anpa", "an+p+a"))
    assert oracle.rows(plain) == oracle.rows(split) and len(plain) == len(split)


def test_syllables_and_insertion_combine_with_them():
    system = make(insert="a", syllables="CV")

    def parses(word, output):
        return {"".join(each.correspondence) for each in system.all_candidates(word, output)}

    assert parses("ap", "pa") == {"p↷a", "⟨a⟩p[a]"}
    assert parses("np", "ma") == {"(np→m)[a]", "(n→m)⟨p⟩[a]"}
    assert parses("anp", "na.pa") == {"n↷a.p[a]", "⟨a⟩n[a].p[a]"}


def test_compiled_grammars_equal_eval():
    gen = ot.Gen(change="labial", reorder="C a", fuse="[+nasal] C[-nasal]")
    system = ot.System("m n p t a", CONSTRAINTS, gen, FEATURES)
    draw, compiled = random.Random(1), 0
    for _ in range(8):
        ranking = draw.sample(system.names, len(system.names))
        try:
            grammar = system.grammar(ranking, budget=2000)
        except ot.NotFiniteStateError:
            continue
        compiled += 1
        for length in range(9):
            word = "".join(draw.choices("mnptaa", k=length))
            assert sorted(grammar.outputs(word)) == system.evaluate(word, ranking)
    assert compiled >= 6


def test_maxent_counts_each_correspondence_once(system, tmp_path):
    weights = np.random.default_rng(0).random(len(CONSTRAINTS))
    maxent.grammar(system, dict(zip(system.names, weights, strict=True))).save(tmp_path / "g.fstl")
    mass = Counter()
    for form, marks in candidates("anpa"):
        mass[form.strip("∅")] += np.exp(-weights @ marks)
    expected = {form: share / mass.total() for form, share in mass.items()}
    assert dict(fl.load(tmp_path / "g.fstl").n_best("anpa", 500)) == pytest.approx(expected)


def test_exceptions_to_fusion_are_indexed_and_saved(grammars, tmp_path):
    system = ot.load_system(grammars / "metathesis_fusion" / "system.toml")
    pairs = [("man-pita", "mamita"), ("tin-pita", "tinpita"), ("man-tasi", "manasi")]
    pairs += [("tin-tasi", "tintasi"), ("mat-si", "masti"), ("man-bita", "manbita")]
    maxent.learn_indexation(system, pairs).save(tmp_path / "indexed.fstl")
    loaded = fl.load(tmp_path / "indexed.fstl")
    assert loaded.system.constraints == system.constraints
    assert [loaded(word) for word, _ in pairs] == [form for _, form in pairs]


@pytest.mark.parametrize("setting", ["C", "C C C", "C (C)", "C #", "C +"])
def test_a_setting_must_be_two_classes(setting):
    with pytest.raises(fl.FstlearnError, match=r"gen\.reorder: .* must be two classes"):
        ot.System("m n p t a", CONSTRAINTS, ot.Gen(reorder=setting), FEATURES)
