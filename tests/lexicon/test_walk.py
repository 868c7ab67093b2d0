"""The walk among grammars, on a row of stand-ins whose lengths are known."""

from random import Random

from fstlearn.induction.ordered.scoring import Hypothesis
from fstlearn.lexicon.search.walk import idle_steps


def reached(lengths, seed):
    """Return the lengths that a walk from the first sees, if each has a step to the next."""
    row = [Hypothesis(bits, (), (str(at),)) for at, bits in enumerate(lengths)]
    seen = []

    def onwards(grammar):
        for other in row[row.index(grammar) + 1 :][:1]:
            seen.append(other.bits)
            yield other

    list(idle_steps(row[0], lambda x: {onwards(x): 1}, lambda x: x.lexicon, Random(seed)))
    return seen


def test_a_walk_often_crosses_a_low_ridge_and_never_a_high_one():
    assert 50 < sum(90 in reached([100, 102, 90], seed) for seed in range(100)) < 70
    assert all(reached([100, 200, 90], seed) == [200] for seed in range(100))
