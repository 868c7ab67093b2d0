"""Keep exactly the cheapest paths of every input, as one acceptor.

Paths are allowed to lag further and further behind the leader, until it is proved that none that
lags more can win; see `standings`. Then the result is exact for words of every length. If a path
can come back from any lag, the grammar counts, and no finite machine keeps just the winners.
"""

from itertools import pairwise

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Integers, batches, run_starts
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs
from fstlearn.ot.candidates.violations import ViolationArcs
from fstlearn.ot.compile.coaccessible import RightAutomaton
from fstlearn.ot.compile.standings import Standings, Transitions

# The longest lag that is tried is one of the dearest arcs for each so many standings of the budget.
_STANDINGS_PER_LAG = 1_000


def keep_cheapest(acceptor: ViolationArcs, labels: Integers, budget: int) -> ViolationArcs:
    """Return the paths that are cheapest for their input, without their costs.

    `labels` gives the input label of each move. More than `budget` standings raise a BudgetError.
    """
    costs = acceptor.violations[acceptor.violations > 0]
    if not len(costs):
        return acceptor.unweighted()
    right = RightAutomaton(acceptor, labels[acceptor.move], budget)
    limit = 0
    while not (standings := Standings(right, limit, budget)).is_exact():
        if limit > budget // _STANDINGS_PER_LAG * int(costs.max()):
            raise BudgetError("a candidate can fall many marks behind its rivals and still win")
        limit += max(limit // 2, int(costs.min()))
    kind = _kinds_of_move(acceptor, right, len(labels))
    return _product(acceptor, right, standings, kind).unweighted().expanded(kind)


def _kinds_of_move(acceptor: ViolationArcs, right: RightAutomaton, num_moves: int) -> Integers:
    """Return the first move with the same letter and arcs as each move. It can stand for them."""
    arcs = np.column_stack([acceptor.source, acceptor.target, acceptor.violations])
    kind = np.arange(num_moves)
    for letter in (right.insertions, *right.letters):
        own = letter.arcs[np.argsort(acceptor.move[letter.arcs], kind="stable")]
        moves, rows, first = acceptor.move[own], arcs[own], dict[bytes, int]()
        for begin, end in pairwise([*np.flatnonzero(run_starts(moves)).tolist(), len(own)]):
            kind[moves[begin]] = first.setdefault(rows[begin:end].tobytes(), moves.item(begin))
    return kind


def _product(
    old: ViolationArcs, right: RightAutomaton, standings: Standings, kind: Integers
) -> ViolationArcs:
    """Return the best arcs, between states that pair a standing with an old state."""
    arcs, before, after = _best_arcs(old, right, standings, kind)
    source = before * old.num_states + old.source[arcs]
    target = after * old.num_states + old.target[arcs]
    # One new start state, numbered -1 for now, stands for the old one in every co-accessible set.
    first = np.flatnonzero((before < standings.num_initial) & (old.source[arcs] == old.start))
    source = np.concatenate([np.full(len(first), -1), source])
    arcs, target = (np.concatenate([column[first], column]) for column in (arcs, target))
    states, ends = np.unique(np.stack([source, target]), return_inverse=True)
    source, target = ends.reshape(2, -1)
    final = np.arange(len(states)) == target[old.target[arcs] == old.end][0]
    move = old.move[arcs]
    new = Arcs.build(source=source, ilabel=move, olabel=move, target=target, final=final)
    return ViolationArcs.of(new, new.ilabel, np.zeros((new.num_arcs, 0), np.int32))


def _best_arcs(
    old: ViolationArcs, right: RightAutomaton, standings: Standings, kind: Integers
) -> Integers:
    """Return rows of the arcs on a best path to their target, and the standings at their ends."""
    lags, found, count = standings.lags, [], 0
    stands_for_kind = kind[old.move] == old.move
    every = np.arange(lags.shape[1])
    insertions = [
        Transitions(right.insertions, every[batch], every[batch], np.zeros(len(every[batch])))
        for batch in batches(len(every), len(right.insertions.arcs))
    ]
    for letter, source, target, cost in insertions + standings.transitions:
        arcs = letter.arcs[stands_for_kind[letter.arcs]]
        through = lags[:, source][old.source[arcs]] + old.violations[arcs] - cost
        arc, step = np.nonzero((through == lags[:, target][old.target[arcs]]) & (through < np.inf))
        found.append(np.stack([arcs[arc], source[step], target[step]]))
        if (count := count + len(arc)) > limits.CANDIDATE_ARCS:
            raise BudgetError(f"the machine grew past {limits.CANDIDATE_ARCS:,} arcs")
    return np.hstack(found)
