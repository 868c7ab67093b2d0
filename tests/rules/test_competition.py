"""Weighted rules: their notation, and their machines against what the rules mean."""

import math
import pickle
import random
from collections import defaultdict

import pynini
import pytest

import fstlearn as fl
from fstlearn.base import limits
from fstlearn.rules.weighted.competition import NEVER

SOFT_C = """
Front = {e, i}
in competition:
    c -> k (weight 1)
    c -> s
    c -> s / _ Front (weight 3)
    x -> k s
    e -> e
    e -> ∅ (weight -2)
    e -> ∅ / _ # (weight 4)
    e -> ∅ / # _ (never)
segments: a c e i s x
output-only: k
"""
CLASSES = ["a", "t", "d", "i", "#", "V", "C", "{#, a}", "!t", "[]"]


def random_rules(generator):
    changes = ["a -> a", "a -> ∅", "a -> i a", "t -> t", "t -> d", "d -> d", "d -> t", "d -> ∅"]
    lines = [f"{change} (weight {generator.randint(-9, 9) / 4})" for change in changes]
    for _ in range(generator.randint(0, 14)):
        contexts = []
        for _ in range(generator.choice([1, 1, 1, 2])):
            pool = generator.choice([CLASSES, CLASSES[:5]])
            left, right = (
                " ".join(generator.choices(pool, k=generator.randint(0, n))) for n in (2, 4)
            )
            marks = generator.choice(["", "", "", "(output)", "(tier V)", "(output tier C)"])
            contexts.append(f"{left} _ {right} {marks}")
        change = generator.choice([*changes, "{t, d} -> {d, t}", "{a, d} -> ∅"])
        weight = generator.choice([f"weight {generator.randint(-20, 20) / 4}"] * 7 + ["never"])
        lines.append(f"{change} / {' & '.join(contexts)} ({weight})")
    return "\n    ".join(["in competition:", *lines]) + "\nsegments: a i t d"


def scores_by_brute_force(rules, word):
    """Return the best score of each output, over all the ways to rewrite the word."""
    letters, ways = rules.letters(tuple(word)), [((), 0.0)]
    for site in range(len(letters)):
        ways = [
            (written + rules.rewrites[rewrite].writes, score + rules.weight[obeyed].sum())
            for written, score in ways
            for rewrite, obeyed in rules.matching(letters, site, written).items()
        ]
    best = defaultdict(lambda: NEVER)
    for written, score in ways:
        if score > NEVER / 2:
            output = "".join(rules.symbols.decode(written))
            best[output] = max(best[output], score)
    return best


def test_rules_add_their_weights():
    grammar = fl.parse_rules(SOFT_C)
    assert grammar.apply_all(["cace", "exci"]) == ["kas", "ekssi"]
    assert grammar.probability("ci", "si") == pytest.approx(1 / (1 + math.exp(1 - 3)))
    assert grammar.outputs("e") == ["e"]
    assert str(grammar.rules[2]) == "c -> s / _ Front (weight 3)"


def test_a_derivation_names_the_rule_that_decided_each_letter():
    assert fl.parse_rules(SOFT_C).derivation("cace") == [
        ("c -> k (weight 1)", "kace"),
        ("a -> a (weight 0)", "kace"),
        ("c -> s / _ Front (weight 3)", "kase"),
        ("e -> ∅ / _ # (weight 4)", "kas"),
    ]


@pytest.mark.parametrize("seed", range(25))
def test_machines_and_bulk_search_agree_with_brute_force(seed):
    generator = random.Random(seed)
    grammar = fl.parse_rules(random_rules(generator))
    words = ["".join(generator.choices("aitd", k=generator.randint(0, 5))) for _ in range(8)]
    in_bulk = grammar.apply_all(words * 15)
    for word, found in zip(words, in_bulk, strict=False):
        scores = scores_by_brute_force(grammar.rules, word)
        assert found == min(scores, key=lambda o: (-scores[o], len(o), o), default=None)
        if scores:
            total = sum(map(math.exp, scores.values()))
            expected = {output: math.exp(score) / total for output, score in scores.items()}
            assert dict(grammar.n_best(word, 300)) == pytest.approx(expected)


def test_bare_pynini_gets_the_same_from_the_cascade_and_the_one_machine():
    grammar = fl.parse_rules(SOFT_C)
    for machines in (grammar.to_cascade("byte"), [grammar.to_fst("byte")]):
        lattice = pynini.accep("exacice")
        for machine in machines:
            lattice @= machine
        assert pynini.shortestpath(lattice).string() == grammar("exacice") == "eksasis"


def test_survives_saving_and_pickling(tmp_path):
    grammar = fl.parse_rules(SOFT_C)
    grammar.save(tmp_path / "model.fstl")
    for copy in (fl.load(tmp_path / "model.fstl"), pickle.loads(pickle.dumps(grammar))):
        assert list(copy.rules) == list(grammar.rules)
        assert (str(copy), copy.n_best("cece")) == (str(grammar), grammar.n_best("cece"))


def test_rules_may_read_the_parts_of_characters():
    grammar = fl.parse_rules("""
        in competition (decomposed):
            ᄀ -> k
            ᄂ -> n
            ᅡ -> a
            ᆫ -> n
            "́" -> ː
        segments: ᄀ ᄂ ᅡ ᆫ a "́"
        output-only: k n ː
    """)
    assert grammar.apply_all(["간나", "난á"]) == ["kanna", "nanaː"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("    a -> e / _ # (weight 1)", "line 2.*a -> e also needs a rule with no context"),
        ("    a e -> e", "rewrites one symbol"),
        ("    ∅ -> e", "rewrites one symbol"),
        ("    a -> a / _ e* #", "Use a tier"),
        ("    a -> o", "'o' is in no line"),
        ("    a -> a (weight much)", "expected a number"),
        ("    a -> a (optional)", "expected one of weight, never"),
        ("    a -> a / [αback] _ [αback]", "cannot have a variable"),
        ("a -> e", "must be indented"),
    ],
)
def test_mistakes_are_named(rule, message):
    with pytest.raises(fl.FstlearnError, match=message):
        fl.parse_rules(f"in competition:\n{rule}\nsegments: a e")


def test_too_large_a_machine_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "WEIGHTED_ARCS", 10)
    with pytest.raises(fl.BudgetError, match="over 10 arcs"):
        fl.parse_rules(SOFT_C)("ce")
