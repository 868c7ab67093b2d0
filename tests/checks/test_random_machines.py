"""Verdicts against the definitions: a yes on every short word, and a no by running its witness."""

import random
from functools import cache

import numpy as np
import pynini
import pytest

import fstlearn as fl
import fstlearn.checks.subject
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.decide.classification import QUICK_SHARE
from tests.checks.brute_force import (
    common_prefix,
    distance,
    random_deterministic,
    random_function,
    random_machine,
    runner,
    words,
)


class Definitions:
    """The prefix function and the tails of a function, read in one direction."""

    def __init__(self, fst, right_to_left):
        self.step = -1 if right_to_left else 1
        self.run = runner(pynini.reverse(fst) if right_to_left else fst)
        self.tails = cache(self._tails)

    def _tails(self, context):
        outputs = {w: min(found) for w in words(4) if (found := self.run(context + w))}
        prefix = common_prefix(outputs.values())
        return prefix, {w: output[len(prefix) :] for w, output in outputs.items()}

    def seen(self, context, on_output):
        return self.tails(context)[0] if on_output else context

    def is_local(self, on_output, view):
        known = {}
        return all(
            known.setdefault(view(self.seen(context, on_output)), tails) == tails
            for context in words(5)
            if (tails := self.tails(context)[1])
        )

    def check(self, witness, on_output):
        """Return what is seen of the two contexts, having checked that their tails differ."""
        contexts = [context[:: self.step] for context in witness.contexts]
        for context, word, tail in zip(contexts, witness.inputs, witness.tails, strict=True):
            assert word[:: self.step] == context + witness.continuation[:: self.step]
            prefix, tails = self.tails(context)
            assert tails
            expected = set() if tail is None else {prefix + tail[:: self.step]}
            assert self.run(word[:: self.step]) == expected
        assert witness.tails[0] != witness.tails[1]
        return [self.seen(context, on_output) for context in contexts]


def suffix(length):
    return lambda word: word[max(0, len(word) - length) :]


def last_on(tier):
    return lambda word: "".join(letter for letter in word if letter in tier)[-1:]


@pytest.fixture(scope="module")
def deterministic():
    rng = random.Random(0)
    return [random_deterministic(rng) for _ in range(90)]


@pytest.mark.parametrize("name", ["isl", "osl", "right_osl"])
def test_strict_locality(deterministic, name):
    on_output, backwards, ks = name != "isl", name == "right_osl", set()
    for fst in deterministic:
        fst = pynini.reverse(fst) if backwards else fst
        report, definitions = fl.verify(fst), Definitions(fst, backwards)
        k = report.verdict(name).k
        ks.add(k)
        if k is not None:
            assert definitions.is_local(on_output, suffix(k - 1))
        if k != 1:
            too_small = 8 if k is None else k - 1
            seen = definitions.check(report.verdict(name, too_small).witness, on_output)
            assert len(set(map(suffix(too_small - 1), seen))) == 1
    assert {None, 1, 2, 3} <= ks


@pytest.mark.parametrize("name", ["input_tsl", "output_tsl", "right_input_tsl", "right_output_tsl"])
def test_tiers(deterministic, name):
    on_output, backwards, answers = "output" in name, "right" in name, set()
    for fst in deterministic[:60]:
        fst = pynini.reverse(fst) if backwards else fst
        verdict, definitions = fl.verify(fst).verdict(name), Definitions(fst, backwards)
        answers.add(verdict.tier)
        if verdict:
            assert definitions.is_local(on_output, last_on(verdict.tier))
        else:
            definitions.check(verdict.witness, on_output)
            assert not any(
                definitions.is_local(on_output, last_on(t)) for t in ("", "a", "b", "ab")
            )
    assert {None, ("a",), ("a", "b")} <= answers


def test_the_short_cuts_agree_with_the_complete_methods(deterministic, monkeypatch):
    expected = [fl.verify(fst).verdicts for fst in deterministic[:40]]
    original = fl.checks.subject.Subject.reading

    class Slow:
        """A reading that seems never to finish within its first share of the budget."""

        def __init__(self, reading):
            self.real_time, self.reading = reading.real_time, reading

        def drift(self, share=1):
            return (
                self.reading.drift()
                if share == 1 or self.real_time.arcs.is_deterministic
                else self.fail()
            )

        def machine(self, share=1):
            return self.fail() if share == QUICK_SHARE else self.reading.machine()

        def fail(self):
            raise fl.BudgetError("slow")

    monkeypatch.setattr(fl.checks.subject.Subject, "reading", lambda *a: Slow(original(*a)))
    for fst, verdicts in zip(deterministic, expected, strict=False):
        for name, verdict in fl.verify(fst).verdicts.items():
            assert (verdict.holds, verdict.k) == (verdicts[name].holds, verdicts[name].k)
            if (
                isinstance(verdict.witness, fl.checks.Contexts)
                and not verdict.witness.right_to_left
            ):
                Definitions(fst, False).check(verdict.witness, "osl" in name or "output" in name)


def check_divergence(fst, witness):
    run, step = runner(fst), -1 if witness.right_to_left else 1
    near, far = (distance(*(min(run(w))[::step] for w in witness.inputs(n))) for n in (10, 30))
    assert near < far


def test_subsequentiality():
    rng, answers = random.Random(1), set()
    for _ in range(120):
        fst = random_function(rng)
        run, report = runner(fst), fl.verify(fst)
        answers.add((report.subsequential.holds, report.right_subsequential.holds))
        for verdict in (report.subsequential, report.right_subsequential):
            if verdict:
                outputs = verdict.grammar.apply_all(words(5))
                assert outputs == [min(run(word), default=None) for word in words(5)]
            else:
                check_divergence(fst, verdict.witness)
    assert len(answers) == 4


def test_isl_has_one_k_from_either_end(deterministic):
    for fst in deterministic:
        assert fl.verify(fst).isl.k == fl.verify(pynini.reverse(fst)).isl.k


def test_functionality_totality_and_idempotence():
    rng, idempotent = random.Random(2), 0
    for _ in range(180):
        fst = random_machine(rng)
        run, report = runner(fst), fl.verify(fst)
        letters = fl.Grammar.from_fst(fst).input_alphabet.symbols
        for verdict, is_wrong, tried in (
            (report.functional, lambda outputs: len(outputs) > 1, words(7)),
            (report.total, lambda outputs: not outputs, words(7, letters)),
        ):
            shortest = next((word for word in tried if is_wrong(run(word))), None)
            assert verdict.holds == (shortest is None)
            assert verdict or (
                len(verdict.witness) == len(shortest) and is_wrong(run(verdict.witness))
            )
        if report.idempotent:
            idempotent += 1
            assert all(run(output) == {output} for word in words(6) for output in run(word))
        elif report.functional:
            (output,) = run(report.idempotent.witness)
            assert run(output) != {output}
    assert idempotent > 10


def test_equivalence():
    rng = random.Random(3)
    for _ in range(100):
        first = random_function(rng)
        rare = pynini.union("a", "b").star + rng.choice(words(4))
        second = rng.choice([random_function(rng), rare @ first, first @ random_function(rng)])
        verdict, runs = fl.equivalent(first, second), (runner(first), runner(second))
        shortest = next((word for word in words(8) if runs[0](word) != runs[1](word)), None)
        assert verdict.holds == (shortest is None)
        if not verdict:
            assert len(verdict.witness) == len(shortest)
            assert runs[0](verdict.witness) != runs[1](verdict.witness)
        assert fl.equivalent(first, pynini.reverse(pynini.reverse(first).optimize()))


@pytest.mark.parametrize("is_local", [True, False])
def test_large_machines_are_decided_in_both_directions(is_local):
    rng, states = np.random.default_rng(0), 4**6
    source, label = np.divmod(np.arange(states * 4), 4)
    fst = Arcs.build(
        source=source,
        ilabel=ord("a") + label,
        olabel=ord("a") + rng.integers(4, size=len(source)),
        target=(source * 4 + label) % states
        if is_local
        else rng.integers(states, size=len(source)),
        final=np.ones(states, dtype=bool),
    ).to_fst()
    report = fl.verify(fst)
    assert all(verdict.decided for verdict in report.verdicts.values())
    assert (report.isl.k, bool(report.right_subsequential)) == (7 if is_local else None, is_local)
    if not is_local:
        check_divergence(fst, report.right_subsequential.witness)
