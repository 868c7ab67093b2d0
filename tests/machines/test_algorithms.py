"""The explorer, subsets, components and distances, against OpenFst, SciPy and brute force."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pynini
import pytest
from scipy.sparse import csgraph

import fstlearn as fl
from fstlearn.machines import graphs
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import finish
from fstlearn.machines.distance import ARCTIC, ArcMatrix, DivergenceError
from fstlearn.machines.distribution import Distribution
from fstlearn.machines.explorer import explore
from fstlearn.machines.subsets import ClosedSubsets, Subsets

SEEDS = range(25)


def random_arcs(seed, least_label=1):
    rng = np.random.default_rng(seed)
    states = rng.integers(1, 9)
    source, target = rng.integers(states, size=(2, rng.integers(3 * states)))
    label = rng.integers(least_label, 3, len(source))
    return Arcs.build(
        source=source,
        ilabel=label,
        olabel=label,
        weight=rng.integers(1, 9, len(source)),
        target=target,
        final=rng.random(states) < 0.4,
    )


def all_distances(arcs):
    matrix = np.full((arcs.num_states,) * 2, np.inf)
    np.minimum.at(matrix, (arcs.source, arcs.target), arcs.weight)
    return csgraph.floyd_warshall(matrix)


def completed(subsets):
    while not subsets.is_complete:
        finish(10**6, "Testing", subsets.grow)
    return subsets.arcs(), list(subsets.members())


def test_states_are_numbered_breadth_first_up_to_a_limit():
    def moves(n):
        return [(1, 0, 2 * n % 1000), (2, 0, (2 * n + 1) % 1000)]

    arcs, states = explore(1, moves)
    assert states[:999] == list(range(1, 1000)) and arcs.num_arcs == 2000
    assert graphs.shortest_input(arcs, states.index(0b1011)) == (1, 2, 2)
    with pytest.raises(fl.BudgetError, match="too many"):
        explore(1, moves, max_states=999, refusal="too many")


@pytest.mark.parametrize("seed", SEEDS)
def test_closed_subsets_accept_what_openfst_does(seed):
    nfa = random_arcs(seed, least_label=0)
    arcs, sets = completed(ClosedSubsets(nfa, 0))
    final = np.array([0 if nfa.is_final[list(members)].any() else np.inf for members in sets])
    theirs = pynini.determinize(pynini.arcmap(nfa.to_fst(), map_type="rmweight").rmepsilon())
    assert arcs.is_deterministic
    assert pynini.equivalent(
        replace(arcs, olabel=arcs.ilabel, final=final).to_fst().connect(), theirs
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_set_holds_the_states_that_its_word_leads_to(seed):
    nfa = random_arcs(seed)
    arcs, sets = completed(Subsets(nfa, range(nfa.num_states), least_size=2))
    for word in product((1, 2), repeat=3):
        states, number = set(range(nfa.num_states)), 0
        for label in word:
            states = {to for state in states for read, to in nfa.moves(state) if read == label}
            number = dict(arcs.moves(number)).get(label)
            assert (number is None) == (len(states) < 2)
            if number is None:
                break
            assert sets[number] == tuple(sorted(states))


@pytest.mark.parametrize("seed", SEEDS)
def test_reachability_cycles_and_distances_agree_with_scipy(seed):
    arcs = random_arcs(seed)
    distances = all_distances(arcs)
    reaches = distances < np.inf
    assert sorted(graphs.accessible(arcs, [0])) == np.flatnonzero(reaches[0]).tolist()
    assert (graphs.coaccessible(arcs, arcs.is_final) == (reaches @ arcs.is_final)).all()
    assert (graphs.cyclic_arcs(arcs) == reaches[arcs.target, arcs.source]).all()
    for arc in np.flatnonzero(graphs.cyclic_arcs(arcs)):
        cycle = graphs.cycle_through(arcs, arc)
        assert (arcs.target[cycle] == np.roll(arcs.source[cycle], -1)).all()
    each_state = np.where(np.eye(arcs.num_states), 0, np.inf)
    assert (ArcMatrix(arcs).shortest_distance(each_state) == distances).all()


def test_the_longest_path_exists_only_without_a_cycle():
    lexicon = pynini.union("a", "abc", "bc").optimize()
    arcs = Arcs.from_fst(lexicon)
    longest = ArcMatrix(arcs, ARCTIC).shortest_distance(-arcs.final, np.ones(arcs.num_arcs))
    assert longest[arcs.start] == 3
    arcs = Arcs.from_fst(lexicon.plus)
    with pytest.raises(DivergenceError):
        ArcMatrix(arcs, ARCTIC).shortest_distance(-arcs.final, np.ones(arcs.num_arcs))


def test_a_distribution_counts_final_weights_and_finds_divergence():
    def loop(weight):
        return Arcs.build(
            source=[0], ilabel=[1], olabel=[1], weight=[weight], target=[0], final=[2.5]
        )

    assert Distribution.of(loop(math.log(4))).probability((1, 1)) == pytest.approx(3 / 64)
    assert [Distribution.of(loop(weight)) for weight in (0, -1)] == [None, None]
