"""Reachability, paths and cycles in the graph of a machine's arcs.

These are loops over lists. OpenFst's versions renumber the states or do not say where a cycle is,
and importing scipy.sparse.csgraph would add half to the time of `fstlearn verify`.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from fstlearn.base.arrays import Flags
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.explorer import shortest_path
from fstlearn.segments.packed import Labels


def accessible(arcs: Arcs, starts: Iterable[int]) -> list[int]:
    """Return the states that some states lead to, themselves included, breadth first."""
    offsets, targets = arcs.offsets.tolist(), arcs.target.tolist()
    order = list(starts)
    seen = set(order)
    for state in order:
        for target in targets[offsets[state] : offsets[state + 1]]:
            if target not in seen:
                seen.add(target)
                order.append(target)
    return order


def coaccessible(arcs: Arcs, goals: Flags) -> Flags:
    """Say of each state whether it leads to a goal."""
    found = np.zeros(arcs.num_states, np.bool_)
    found[accessible(arcs.reversed(), np.flatnonzero(goals).tolist())] = True
    return found


def path_between(arcs: Arcs, start: int, goal: int | Flags) -> tuple[list[int], int]:
    """Return the indices of the arcs on a shortest path to a state or a marked one, and its end.

    Raises LookupError if there is no such path.
    """

    def moves(state: int) -> Iterator[tuple[int, int]]:
        begin, end = arcs.offsets[state : state + 2].tolist()
        return enumerate(arcs.target[begin:end].tolist(), begin)

    is_goal = goal.item if isinstance(goal, np.ndarray) else int(goal).__eq__
    path, end = shortest_path(int(start), moves, is_goal)
    return list(path), end


def shortest_input(arcs: Arcs, goal: int | Flags, start: int | None = None) -> Labels:
    """Return what a shortest path reads, from the machine's start unless another is given."""
    path, _ = path_between(arcs, arcs.start if start is None else start, goal)
    return tuple(filter(None, arcs.ilabel[path].tolist()))


def cyclic_arcs(arcs: Arcs) -> Flags:
    """Say of each arc whether it lies on a cycle."""
    component = np.array(strong_components(arcs), np.int64)
    return np.asarray(component[arcs.source] == component[arcs.target])


def cycle_through(arcs: Arcs, arc: int) -> list[int]:
    """Return the indices of the arcs on a shortest cycle that begins with a cyclic arc."""
    return [arc, *path_between(arcs, arcs.target[arc], arcs.source[arc])[0]]


def strong_components(arcs: Arcs) -> list[int]:
    """Number each state's component, so that no arc leads to a higher number (Tarjan 1972)."""
    offsets, targets = arcs.offsets.tolist(), arcs.target.tolist()
    # One more state leads to all the others, so that one search finds them all.
    root = arcs.num_states
    component, low = [-1] * (root + 1), [0] * root + [1]
    count, visits = 0, 1
    open_states, path = [root], [(root, 1, iter(range(root)))]
    while path:
        state, visit, remaining = path[-1]
        for target in remaining:
            if not low[target]:
                low[target] = visits = visits + 1
                open_states.append(target)
                path.append((target, visits, iter(targets[offsets[target] : offsets[target + 1]])))
                break
            if component[target] < 0 and low[target] < low[state]:
                low[state] = low[target]
        else:
            path.pop()
            if low[state] < visit:
                low[path[-1][0]] = min(low[path[-1][0]], low[state])
                continue
            while component[state] < 0:
                component[open_states.pop()] = count
            count += 1
    return component[:root]
