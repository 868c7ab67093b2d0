"""Weighted machines and relations: one order of outputs, however they are asked for."""

import random
from fractions import Fraction
from itertools import product

import pynini
import pytest

import fstlearn as fl
from fstlearn.grammar import searcher
from fstlearn.grammar.cascade import Cascade
from fstlearn.machines.transducer import Transducer

# Labels are not in alphabetical order, and many sums of these weights tie only as decimals.
LETTERS = fl.Alphabet(("b", "c", "a"), spaced=False)
WEIGHTS = ["0", "0", "0.1", "0.2", "0.3", "-0.1", "100.1", "100", "0.00001"]
WORDS = ["".join(word) for length in range(4) for word in product("abc", repeat=length)]


@pytest.fixture(params=["composing", "the loop"])
def route(request, monkeypatch):
    seconds = -1 if request.param == "the loop" else float("inf")
    monkeypatch.setattr(searcher, "_SECONDS_TO_START", seconds)


def random_machine(rng, weights):
    """Return a machine and its rows. Arcs that read nothing lead upwards, so outputs are finite."""
    size = rng.randint(1, 4)
    rows = [
        (source, read, rng.choice(["", *"abc"]), rng.choice(weights), target)
        for source, read, target in product(range(size), ["", *"abc"], range(size))
        if (read or source < target) and rng.random() < 1.1 / size
    ]
    finals = {state: rng.choice(weights) for state in range(size) if rng.random() < 0.7}
    fst = pynini.Fst()
    fst.add_states(size)
    for source, read, written, weight, target in rows:
        labels = LETTERS.labels.get(read, 0), LETTERS.labels.get(written, 0)
        fst.add_arc(source, pynini.Arc(*labels, float(weight), target))
    for state, weight in finals.items():
        fst.set_final(state, float(weight))
    return Transducer(fst.set_start(0).connect(), LETTERS, LETTERS), (rows, finals)


def by_every_path(tables, word):
    forms = {word: Fraction()}
    for rows, finals in tables:
        paths, forms = [(0, form, "", weight) for form, weight in forms.items()], {}
        for state, rest, output, weight in paths:
            if not rest and state in finals:
                whole = weight + Fraction(finals[state])
                forms[output] = min(forms.get(output, whole), whole)
            paths += [
                (target, rest[len(read) :], output + written, weight + Fraction(step))
                for source, read, written, step, target in rows
                if source == state and rest.startswith(read)
            ]
    ranked = sorted(forms, key=lambda form: (forms[form], len(form), form))
    return [(form, float(forms[form])) for form in ranked]


def test_random_cascades_agree_with_exact_sums_over_every_path(route):
    rng, ties = random.Random(0), 0
    for trial in range(90):
        weights = rng.sample(WEIGHTS, 3)
        parts = [random_machine(rng, weights) for _ in range(1 + trial % 2)]
        cascade = Cascade.of(*(machine for machine, _ in parts))
        if not cascade.is_weighted:
            continue
        words = rng.sample(WORDS[:13], 5) + rng.sample(WORDS, 2)
        expected = [by_every_path([table for _, table in parts], word) for word in words]
        grammar = fl.Grammar(cascade)
        assert cascade.list_all(words, None, True) == expected
        assert cascade.list_all(words, 2, True) == [outputs[:2] for outputs in expected]
        assert grammar.apply_all(words) == [found[0][0] if found else None for found in expected]
        ties += sum(len(found) > 1 and found[0][1] == found[1][1] for found in expected)
    assert ties > 10


def test_with_no_weights_several_outputs_are_no_answer(route):
    rng, kinds = random.Random(1), set()
    for _ in range(25):
        machine, table = random_machine(rng, ["0"])
        grammar, words = fl.Grammar(Cascade.of(machine)), rng.sample(WORDS, 6)
        expected = [{form for form, _ in by_every_path([table], word)} for word in words]
        assert [set(grammar.outputs(word)) for word in words] == expected
        assert grammar.apply_all(words) == [min(x) if len(x) == 1 else None for x in expected]
        kinds |= {min(len(forms), 2) for forms in expected}
    assert kinds == {0, 1, 2}


def test_loops_that_read_nothing(route):
    def looping(weight):
        loop = pynini.cross("", pynini.accep("o", weight=weight)).star
        return fl.Grammar.from_fst(pynini.cross("a", pynini.accep("n", weight=1)) + loop | "b")

    assert looping(0).apply_all(["a", "b", ""]) == ["n", "b", None]
    assert looping(2).cascade.list_all(["a", "b"], 2, True) == [[("n", 1), ("no", 3)], [("b", 0)]]
    assert looping(2).cascade.list_all(["a", "b"], None, False) == [None, ["b"]]
    assert looping(-1).apply_all(["a", "b"]) == [None, "b"]
    with pytest.raises(fl.FstlearnError, match="negative weight"):
        looping(-1)("a")


def test_a_long_word_outgrows_the_first_room(route):
    choice = pynini.string_map([("a", "y", "1"), ("a", "x", "1"), ("a", "", "2")]).star
    assert fl.Grammar.from_fst(choice).apply_all(["a", "a" * 1500]) == ["x", "x" * 1500]
