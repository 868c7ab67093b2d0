"""Learning from overt stress, where feet are hidden: ranking, typology, MaxEnt and the commands."""

import json
import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import fstlearn as fl
from fstlearn import maxent, ot
from tests.ot import feet_oracles as feet
from tests.ot import system_oracles as oracle

SHORT = feet.weight_words([2, 3, 4])
TRAINING = [*SHORT, "L L L L L", "L H L H L", "H L L H H", "L H H L L", "L L L L L L"]


@pytest.fixture(scope="module")
def metrical(grammars):
    return ot.load_system(grammars / "metrical_feet" / "system.toml")


def pairs_of(pattern, words=TRAINING):
    return [(word, feet.PATTERNS[pattern](word)) for word in words]


@pytest.fixture(scope="module")
def small(metrical):
    """Six constraints, some words, and the overt winners under each of their 720 rankings."""
    kept = ["WSP", "FootNonFin", "Iambic", "Parse", "MainLeft", "AllFeetRight"]
    words, languages = ["L L", "L H L", "H L L", "L L H H"], {}
    candidates = [feet.weight_candidates(word) for word in words]
    for order in permutations(kept):
        cost = oracle.under_order([feet.NAMES.index(name) for name in order])
        winners = (oracle.best(each, cost) for each in candidates)
        languages[order] = tuple(frozenset(feet.overt(p) for p, _ in best) for best in winners)
    return metrical.without(set(feet.NAMES) - set(kept)), words, languages


def test_a_ranking_is_found_exactly_when_there_is_one(small):
    system, words, languages = small
    draw, outcomes = random.Random(0), Counter()
    patterns = sorted(
        {tuple(tuple(sorted(forms)) for forms in each) for each in languages.values()}
    )
    for _ in range(80):
        sources = draw.sample(patterns, 2)
        forms = [draw.choice(draw.choice(sources)[n]) for n in range(len(words))]
        wanted = tuple(frozenset([form]) for form in forms)
        outcomes[wanted in languages.values()] += 1
        if wanted not in languages.values():
            with pytest.raises(ot.ConflictError, match="No ranking gives"):
                system.rank(list(zip(words, forms, strict=True)))
            continue
        found = system.rank(list(zip(words, forms, strict=True)), draw.choice(["rcd", "bcd"]))
        level = {name: n for n, stratum in enumerate(found) for name in stratum}
        refinements = [order for order in languages if list(order) == sorted(order, key=level.get)]
        assert {languages[order] for order in refinements} == {wanted}
    assert min(outcomes[True], outcomes[False]) > 10


def test_the_overt_typology_is_that_of_all_rankings(small):
    system, words, languages = small
    found = [tuple(map(frozenset, each.overt.values())) for each in system.typology(words)]
    assert set(found) == set(languages.values())
    assert len(system.typology(words, overt=True)) == len(set(found)) < len(found)


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        *(("metrical_feet", name) for name in ("antepenultimate", "iambs from the right")),
        *(("categorical_feet", name) for name in ("Latin", "trochees from the left")),
        ("categorical_feet", "first heavy, else first"),
    ],
)
def test_a_pattern_carries_over_to_longer_words(grammars, folder, pattern, tmp_path):
    system, draw = ot.load_system(grammars / folder / "system.toml"), random.Random(0)
    ranking = system.rank(pairs_of(pattern, [*feet.weight_words(range(2, 6)), "L L L L L L"]))
    held_out = pairs_of(pattern, [" ".join(draw.choices("LH", k=n)) for n in range(6, 16)])
    assert all(system.evaluate(word, ranking) == [form] for word, form in held_out)
    if folder == "categorical_feet":
        system.grammar(ranking).save(tmp_path / "stress.fstl")
        grammar = fl.load(tmp_path / "stress.fstl")
        assert all(grammar(word) == form for word, form in held_out)


def test_a_conflict_names_forms_that_are_all_needed(metrical):
    with pytest.raises(ot.ConflictError, match="Every other choice of parses fails") as caught:
        metrical.rank(pairs_of("Latin"))
    named = [part.split(" → ") for part in str(caught.value).split("alone: ")[1][:-1].split("; ")]
    with pytest.raises(ot.ConflictError):
        metrical.rank(named)
    for index in range(len(named)):
        assert metrical.rank(named[:index] + named[index + 1 :])


def test_a_tie_between_stresses_is_no_ranking(metrical):
    system, pairs = metrical.without(feet.NAMES[5:]), [("L L L", "L1 L L")]
    with pytest.raises(ot.ConflictError, match="same violations"):
        system.rank(pairs)
    assert system.evaluate("L L L", system.rank(pairs, allow_ties=True)) == ["L L1 L", "L1 L L"]


def test_given_feet_are_kept(metrical):
    for parse in ("(L L1) L", "L (L1 L)"):
        ranking = metrical.rank([("L L L", "L L1 L"), ("L L L", parse)])
        assert metrical.evaluate("L L L", ranking, parses=True) == [parse]
    with pytest.raises(fl.FstlearnError, match="exactly one main stress"):
        metrical.rank([("L L", "L2 L")])
    with pytest.raises(fl.FstlearnError, match="is an output"):
        metrical.rank([("L1 L", "L L")])


def test_weights_are_found_from_overt_forms(metrical):
    pairs = pairs_of("penultimate", ["L L", "L H L", "H L L"])
    weights = metrical.rank(pairs, "hg")
    assert all(metrical.evaluate(word, weights) == [form] for word, form in pairs)


def test_maxent_sums_over_parses(metrical, tmp_path):
    weights = dict(zip(feet.NAMES, np.random.default_rng(0).random(12).tolist(), strict=True))
    maxent.grammar(metrical, weights, longest=5).save(tmp_path / "feet.fstl")
    grammar = fl.load(tmp_path / "feet.fstl")
    for word in ("L H", "H L L H L"):
        mass = Counter()
        for parse, marks in feet.weight_candidates(word):
            mass[feet.overt(parse)] += np.exp(-np.dot(marks, [*weights.values()]))
        expected = {form: share / mass.total() for form, share in mass.items()}
        data = maxent.PairData(metrical, [(word, form) for form in expected])
        assert maxent.predict(data, weights).predicted == pytest.approx([*expected.values()])
        assert dict(grammar.n_best(word, 200)) == pytest.approx(expected)
    assert grammar.outputs("L L L L L L") == []


def test_maxent_fits_overt_stress_and_says_why_it_does_not_compile(metrical):
    fit = maxent.fit_pairs(metrical, pairs_of("trochees from the right"), sigma=10)
    assert metrical.evaluate("L H L L H H L", fit.weights) == ["L H2 L L2 H H1 L"]
    with pytest.raises(ot.NotFiniteStateError, match="longest="):
        assert fit.grammar


def test_surface_forms_give_the_ranking(metrical):
    result = ot.learn_from_surface(metrical, [form for _, form in pairs_of("odd syllables")])
    assert metrical.evaluate("L H L L H H L", result.ranking) == ["L1 H L2 L H2 H L2"]
    learner = ot.SurfaceLearner(metrical)
    learner.observe("L1 L")
    with pytest.raises(ot.ConflictError):
        learner.observe("L L1")
    assert learner.result().language.overt == {"L L": ("L1 L",)}


@pytest.mark.parametrize("aligns", [False, True])
def test_surface_forms_reveal_shortening(aligns):
    """No foot of the sample has a heavy head, which chance alone would not give."""
    edge = ot.Align("Left", "[+stress]", edge="left") if aligns else ot.Ban("Left", "[] [+stress]")
    constraints = [edge, ot.Ban("*H1", "[+heavy +stress]"), ot.Ident("Ident", "heavy")]
    features = {"L": {"heavy": "-"}, "H": {"heavy": "+"}}
    system = ot.System("L H", constraints, ot.Gen(change="heavy", feet=True), features)
    forms = [form for word in SHORT for form in system.evaluate(word, system.names)]
    assert system.evaluate("H H", ot.learn_from_surface(system, forms).ranking) == ["L1 H"]


def test_the_commands_take_overt_stress(cli, grammars, tmp_path):
    system, pairs = grammars / "metrical_feet" / "system.toml", tmp_path / "pairs.tsv"
    pairs.write_text("".join(f"[{word}]\t[{form}]\n" for word, form in pairs_of("penultimate")))
    strata = json.loads(cli("ot", "rank", system, pairs, "--json").stdout)["strata"]
    ranking = " >> ".join(name for stratum in strata for name in stratum)
    assert cli("ot", "eval", system, "H L L H L H", "-r", ranking).stdout.endswith(
        "\tH L L H L1 H\n"
    )
    shown = json.loads(cli("ot", "contenders", system, "L H", "--all", "--json").stdout)[0]
    assert set(shown["hidden"]) == {parse for parse, _ in feet.weight_candidates("L H")}
    assert cli("ot", "typology", system, "L L", "--overt", "--count").stdout == "2\n"

    model = tmp_path / "stress.fstl"
    refused = cli("ot", "compile", system, "-r", ranking, "-o", model)
    assert refused.exit_code == 1 and "square of the length" in refused.stderr
    cli("maxent", "fit", system, pairs, "--sigma", "10", "-o", model, "--longest", "8")
    assert fl.load(model)("H L L H L H") == "H L L H L1 H"
