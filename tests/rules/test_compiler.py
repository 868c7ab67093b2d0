"""Compiled machines against the interpreter and against bare cdrewrite."""

from itertools import product
from random import Random

import pynini
import pytest
from pynini.lib import rewrite

import fstlearn as fl
from fstlearn.base import limits
from fstlearn.grammar import grammar_from_rules
from fstlearn.machines import transducer
from fstlearn.rules import RuleSystem, all_outputs, parse_rules
from tests.rules.random_rules import TABLE, random_block, some_words


def assert_agrees(system, words):
    grammar = grammar_from_rules(system)
    for word in words:
        assert set(grammar.outputs(word)) == all_outputs(system, word), f"{system}\n{word}"


@pytest.mark.parametrize("seed", range(10))
def test_a_block_compiles_to_what_the_interpreter_does(seed):
    random = Random(seed)
    for _ in range(30):
        assert_agrees(RuleSystem((random_block(random),), TABLE), some_words(random, 20))


def test_optional_rules_compile_to_every_derivation():
    random = Random(1)
    for _ in range(50):
        system = RuleSystem((random_block(random, optional=0.6),), TABLE)
        assert_agrees(system, some_words(random, 10, longest=3))


@pytest.mark.parametrize("limit", [0, transducer.ARCS_WORTH_COMPOSING])
def test_ordered_blocks_compose_by_either_route(limit, monkeypatch):
    monkeypatch.setattr(transducer, "ARCS_WORTH_COMPOSING", limit)
    monkeypatch.setattr(transducer, "_BUDGET_FOR_A_TRY", 200_000)
    random = Random(2)
    for _ in range(25):
        system = RuleSystem((random_block(random), random_block(random)), TABLE)
        words, cascade = some_words(random, 15), grammar_from_rules(system)
        assert_agrees(system, words)
        one = fl.Grammar(cascade.fst, cascade.input_alphabet, cascade.output_alphabet)
        assert one.apply_all(words) == cascade.apply_all(words)


def random_side(random):
    """Return a side of a context, in the notation and as a pynini acceptor."""
    text, acceptor = "", pynini.accep("")
    for _ in range(random.randint(0, 2)):
        letters = random.sample("abc", random.randint(1, 2))
        form, bounds = random.choice([("{}", (1, 1))] * 3 + [("({})", (0, 1)), ("{}*", (0, 0))])
        written, term = "{" + ", ".join(letters) + "}", pynini.union(*letters)
        if bounds != (1, 1) and random.random() < 0.5:
            last = random.choice("abc")
            form, written, term = form.replace("{}*", "({})*"), f"{written} {last}", term + last
        text += " " + form.format(written)
        acceptor += term.closure(*bounds)
    return text, acceptor


@pytest.mark.parametrize("mode", ["obl", "opt"])
@pytest.mark.parametrize(
    ("direction", "marks"),
    [("sim", ""), ("ltr", "(output) (left-to-right)"), ("rtl", "(output) (right-to-left)")],
)
def test_simple_rules_equal_cdrewrite(direction, marks, mode):
    random = Random(direction + mode)
    sigma = pynini.union(*"abc").closure()
    words = ["".join(word) for length in range(4) for word in product("abc", repeat=length)]
    for _ in range(20):
        target, change = random.choice([("a", "b"), ("a", ""), ("", "c"), ("b", "ca")])
        (left, before), (right, after) = random_side(random), random_side(random)
        if random.random() < 0.2:
            left, before = f"# {left}", "[BOS]" + before
        if random.random() < 0.2:
            right, after = f"{right} #", after + "[EOS]"
        optional = "(optional)" * (mode == "opt")
        text = f"{target or 0} -> {change or 0} / {left} _ {right} {marks} {optional}"
        ours = fl.parse_rules(f"{text}\nsegments: a b c")
        theirs = pynini.cdrewrite(
            pynini.cross(target, change), before, after, sigma, direction, mode
        )
        for word in [*words, "abcabca", "aabbaac"]:
            assert set(ours.outputs(word)) == set(rewrite.rewrites(word, theirs)), (text, word)


@pytest.mark.parametrize(
    ("rule", "states", "right_to_left"),
    [
        ("t -> d / _ d", 2, False),
        ("[-son] -> [-voice] / _ #", 2, False),
        ("t -> d / V C* _ V", 3, False),
        ("a -> i / _ C* i", 2, True),
    ],
)
def test_machines_are_minimal_and_read_in_the_direction_that_works(rule, states, right_to_left):
    compiled = fl.parse_rules(f"{rule}\nsegments: t d a i")
    assert (compiled.cascade.machines[0].num_states, compiled.right_to_left) == (
        states,
        right_to_left,
    )


def test_contexts_unbounded_on_both_sides_make_a_function_that_is_not_subsequential():
    plateau = fl.parse_rules("a -> i / i []* _ []* i\nsegments: a i")
    assert plateau.kind == "function"
    assert plateau("ai" + "a" * 40 + "ia") == "a" + "i" * 42 + "a"


def test_a_block_too_large_to_determinize_stays_exact_until_the_last_limit(monkeypatch):
    system = parse_rules("a -> i / t [] [] _ [] [] t\nsegments: t d a i")
    small = grammar_from_rules(system).fst
    monkeypatch.setattr(limits, "DETERMINISTIC_BLOCK_ARCS", 10)
    large = grammar_from_rules(system)
    assert isinstance(large.cascade.machines[0].source, pynini.Fst)
    assert fl.equivalent(large, small)
    monkeypatch.setattr(limits, "BIMACHINE_ARCS", 10)
    with pytest.raises(fl.BudgetError, match="Shorten its contexts"):
        grammar_from_rules(system)("tat")
