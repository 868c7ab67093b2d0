"""Many words at once give what each gives alone."""

import random

import pynini
import pytest

import fstlearn as fl


@pytest.mark.parametrize("size", [3, 300], ids=["few symbols", "more than a byte numbers"])
@pytest.mark.parametrize("kinds", [50, 9000], ids=["mostly repeats", "few repeats"])
@pytest.mark.parametrize("form", [tuple, list, "".join], ids=["tuples", "lists", "strings"])
def test_words_of_each_form(size, kinds, form):
    rng, letters = random.Random(0), [chr(0x4E00 + number) for number in range(size)]
    changes = {letter: letter for letter in letters} | {letters[0]: "", letters[-1]: "xy"}
    grammar = fl.Grammar.from_fst(pynini.string_map(changes.items()).star)
    lexicon = [rng.choices(letters, k=rng.randrange(4)) for _ in range(kinds)]
    words = [*rng.choices(lexicon, k=9000), letters[1:2] * 300, ["?"]]
    outputs = ["".join(map(changes.get, word)) for word in words[:-1]]
    expected = outputs if form not in (tuple, list) else list(map(tuple, outputs))
    assert grammar.apply_all(map(form, words)) == [*expected, None]


@pytest.mark.parametrize("forms", [(str,), (str, tuple)], ids=["strings", "mixed"])
def test_repeats_that_differ_only_in_how_they_are_written_stay_apart(forms):
    grammar = fl.parse_rules("segments: a t d\n0 -> a a a a a a a a a / # t _ d\nd -> t / _ #")
    outputs = {"ad": "at", "a d": "a t", "": "", "q": None, "td": f"t{9 * 'a'}t"}
    outputs |= {"ad" * 9: "ad" * 8 + "at", "ad" * 8 + "aa": "ad" * 8 + "aa"}
    outputs |= {("a", "d"): ("a", "t"), (): (), ("q",): None, ("ad",): None}
    words = random.Random(0).choices([w for w in outputs if isinstance(w, forms)], k=20_000)
    assert grammar.apply_all(words) == list(map(outputs.get, words))


@pytest.mark.parametrize("rule", ["t -> d / a _", "t -> d / a _ (optional)"])
@pytest.mark.parametrize("passing", [False, True])
def test_the_outputs_of_many_words_are_listed_as_those_of_each(rule, passing):
    grammar = fl.parse_rules(f"segments: a t d\n{rule}")
    grammar = grammar.with_pass_through() if passing else grammar
    words = ["atat", "ta", "", *["at, at!"] * passing]
    each = [grammar.outputs(word, weights=True) for word in words]
    assert grammar.outputs_all(words * 400, weights=True) == each * 400
    assert grammar.outputs_all(words * 400, 0) == [[]] * 400 * len(words)
