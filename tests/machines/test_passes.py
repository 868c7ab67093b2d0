import random

import fstlearn as fl
from fstlearn.machines.decide.passes import find_two_passes
from fstlearn.segments.packed import PackedWords
from tests.checks.brute_force import random_function, runner, words


def test_two_passes_give_the_output_of_any_function():
    rng, inputs = random.Random(0), words(5, "abc")
    packed = PackedWords.pack(word.encode() for word in inputs)
    for _ in range(60):
        fst = random_function(rng)
        run, passes = runner(fst), find_two_passes(fst)
        expected = [tuple(min(run(word)).encode()) if run(word) else None for word in inputs]
        outputs, defined = passes.apply_all(packed)
        assert [o if d else None for o, d in zip(outputs, defined, strict=True)] == expected
        assert list(map(passes.apply, packed)) == expected


def test_a_two_sided_rule_is_the_same_in_bulk():
    grammar = fl.parse_rules("e -> i / i []* _ []* i\nsegments: e i t")
    inputs = words(6, "eit")
    one_by_one = list(map(grammar, inputs[:900]))
    assert grammar.kind == "function"
    assert grammar.apply_all(inputs)[:900] == one_by_one
    assert grammar("ieteit") == "iitiit"
