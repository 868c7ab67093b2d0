import random
from functools import cache

import numpy as np

import fstlearn as fl
from fstlearn.segments import PackedWords
from fstlearn.segments.alignment import align_all, align_consistently, least_cost


def test_alignments_are_cheapest_and_lose_nothing():
    rng = random.Random(0)
    costs = np.random.default_rng(0).integers(1, 9, (5, 5), dtype=np.int32)
    np.fill_diagonal(costs, 0)

    @cache
    def cheapest(first, second):
        moves = [(i, j) for i in range(bool(first) + 1) for j in range(bool(second) + 1) if i or j]
        return min(
            (
                costs[i and first[0], j and second[0]] + cheapest(first[i:], second[j:])
                for i, j in moves
            ),
            default=0,
        )

    sides = [
        [tuple(rng.choices(range(1, 5), k=rng.randint(0, 9))) for _ in range(150)] for _ in "io"
    ]
    aligned = align_all(*map(PackedWords.pack, sides), costs)
    for index, (first, second) in enumerate(zip(*sides, strict=True)):
        upper, lower = aligned.inputs[index], aligned.outputs[index]
        assert (tuple(filter(None, upper)), tuple(filter(None, lower))) == (first, second)
        paid = sum(costs[a, b] for a, b in zip(upper, lower, strict=True))
        assert paid == aligned.costs[index] == cheapest(first, second)


def test_the_loop_for_one_pair_finds_the_same_costs():
    rng = random.Random(1)
    costs = np.random.default_rng(1).integers(1, 12, (5, 5), dtype=np.int32)
    costs[0] = costs[:, 0] = 5
    np.fill_diagonal(costs, 0)
    sides = [[rng.choices(range(1, 5), k=rng.randint(0, 7)) for _ in range(300)] for _ in "io"]
    row = np.zeros(8, np.int32)
    one_by_one = [least_cost(*pair, costs, row) for pair in zip(*sides, strict=True)]
    assert one_by_one == align_all(*map(PackedWords.pack, sides), costs).costs.tolist()


def readings(underlying, surface):
    alphabet = fl.Alphabet.discover([underlying, surface])
    words = (alphabet.encode_all([word]) for word in (underlying, surface))
    names = ("-", *alphabet)
    return [
        tuple("".join(names[label] for label in side[0]) for side in (a.inputs, a.outputs))
        for a in align_consistently(*words, fl.ipa_features(alphabet))
    ]


def test_features_decide_what_corresponds():
    assert readings("kadz", "kadəs") == [("kad-z", "kadəs")]


def test_a_tie_is_broken_each_way():
    assert readings("taak", "tak") == [("taak", "ta-k"), ("taak", "t-ak")]
