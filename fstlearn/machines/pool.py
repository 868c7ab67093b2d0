"""Numbering strings, so that arrays can stand for them."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from fstlearn.machines.decide.budget import LOOP_STEPS

Item = TypeVar("Item", bound=Hashable)
Indices = NDArray[Any]  # Integers of either width.


class Pool(Generic[Item]):
    """Distinct items, numbered from 0 in the order in which they were added."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.items = list(dict.fromkeys(items))
        self._numbers = {item: number for number, item in enumerate(self.items)}

    def __len__(self) -> int:
        return len(self.items)

    def add(self, item: Item) -> int:
        """Return the number of an item, which may be new."""
        number = self._numbers.setdefault(item, len(self.items))
        if number == len(self.items):
            self.items.append(item)
        return number

    def combine(
        self, function: Callable[[int, int], Item], first: Indices, second: Indices
    ) -> tuple[Indices, int]:
        """Number function(a, b) all along two arrays, calling it once for each distinct pair.

        Also return what that cost, in steps.
        """
        width = int(second.max(initial=0)) + 1
        keys, positions = distinct(first * np.int64(width) + second)
        numbers = [self.add(function(*divmod(key, width))) for key in keys.tolist()]
        return np.array(numbers, dtype=np.int64)[positions], LOOP_STEPS * len(numbers)


def distinct(keys: Indices) -> tuple[Indices, Indices]:
    """Return the distinct keys in order, and where each key is among them. None is negative."""
    span = int(keys.max(initial=0)) + 1
    if span > 16 * len(keys) + 4096:
        return np.unique(keys, return_inverse=True)
    # Marking keys off in a table is several times quicker than sorting them.
    is_present = np.zeros(span, dtype=np.bool_)
    is_present[keys] = True
    values = np.flatnonzero(is_present)
    position = np.empty(span, dtype=np.int64)
    position[values] = np.arange(len(values))
    return values, position[keys]


def run_starts(keys: Indices) -> NDArray[np.bool_]:
    """Mark the first of each run of equal keys."""
    is_first = np.ones(len(keys), dtype=np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    return is_first
