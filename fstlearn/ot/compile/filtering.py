"""Keep exactly the cheapest paths of every input, as one automaton.

Paths are allowed to lag further and further behind the leader, until it is proved that none that
lags more can win; see `standings`. Then the result is exact for words of every length. If a path
can come back from any lag, the grammar counts, and no finite machine keeps just the winners.
"""

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Integers, batches
from fstlearn.base.errors import BudgetError
from fstlearn.ot.compile.automaton import Automaton
from fstlearn.ot.compile.lookahead import Lookahead
from fstlearn.ot.compile.standings import Standings, Transitions

# The longest lag that is tried is one of the dearest arcs for each so many standings of the budget.
_STANDINGS_PER_LAG = 1_000


def keep_cheapest(automaton: Automaton, labels: Integers, budget: int) -> Automaton:
    """Return the paths that are cheapest for their input, without their costs.

    `labels` gives the input label of each move. More than `budget` standings raise a BudgetError.
    """
    costs = automaton.violations[automaton.violations > 0]
    if not len(costs):
        return automaton.unweighted()
    lookahead = Lookahead(automaton, labels[automaton.move], budget)
    limit = 0
    while not (standings := Standings(lookahead, limit, budget)).is_exact():
        if limit > budget // _STANDINGS_PER_LAG * int(costs.max()):
            raise BudgetError("a candidate can fall many marks behind its rivals and still win")
        limit += max(limit // 2, int(costs.min()))
    kind = _kinds_of_move(automaton, lookahead, len(labels))
    return _product(automaton, lookahead, standings, kind).unweighted().expanded(kind)


def _kinds_of_move(automaton: Automaton, lookahead: Lookahead, num_moves: int) -> Integers:
    """Return the first move with the same letter and arcs as each move. It can stand for them."""
    arcs = np.column_stack([automaton.source, automaton.target, automaton.violations])
    kind = np.arange(num_moves)
    for letter in (lookahead.insertions, *lookahead.letters):
        moves, first = automaton.move[letter.arcs], dict[bytes, int]()
        for move in np.unique(moves).tolist():
            kind[move] = first.setdefault(arcs[letter.arcs[moves == move]].tobytes(), move)
    return kind


def _product(
    old: Automaton, lookahead: Lookahead, standings: Standings, kind: Integers
) -> Automaton:
    """Return the best arcs, between states that pair a standing with an old state."""
    arcs, before, after = _best_arcs(old, lookahead, standings, kind)
    source = before * old.num_states + old.source[arcs]
    target = after * old.num_states + old.target[arcs]
    # One new start state, numbered -1 for now, stands for the old one in every future.
    first = np.flatnonzero((before < standings.num_initial) & (old.source[arcs] == old.start))
    source = np.concatenate([np.full(len(first), -1), source])
    arcs, target = (np.concatenate([column[first], column]) for column in (arcs, target))
    states, ends = np.unique(np.stack([source, target]), return_inverse=True)
    source, target = ends.reshape(2, -1)
    final = int(target[old.target[arcs] == old.final][0])
    new = Automaton(len(states), 0, final, source, old.move[arcs], target, old.violations[arcs])
    return new.keeping(np.argsort(source, kind="stable"))


def _best_arcs(
    old: Automaton, lookahead: Lookahead, standings: Standings, kind: Integers
) -> Integers:
    """Return rows of the arcs on a best path to their target, and the standings at their ends."""
    lags, found, count = standings.lags, [], 0
    stands_for_kind = kind[old.move] == old.move
    every = np.arange(lags.shape[1])
    insertions = [
        Transitions(lookahead.insertions, every[batch], every[batch], np.zeros(len(every[batch])))
        for batch in batches(len(every), len(lookahead.insertions.arcs))
    ]
    for letter, source, target, cost in insertions + standings.transitions:
        arcs = letter.arcs[stands_for_kind[letter.arcs]]
        through = lags[:, source][old.source[arcs]] + old.violations[arcs] - cost
        arc, step = np.nonzero((through == lags[:, target][old.target[arcs]]) & (through < np.inf))
        found.append(np.stack([arcs[arc], source[step], target[step]]))
        if (count := count + len(arc)) > limits.CANDIDATE_ARCS:
            raise BudgetError(f"the machine grew past {limits.CANDIDATE_ARCS:,} arcs")
    return np.hstack(found)
