"""Numbering strings, so that arrays can stand for them."""

from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import Generic, TypeVar

import numpy as np

from fstlearn.base.arrays import Integers, distinct
from fstlearn.machines.budget import LOOP_STEPS

Item = TypeVar("Item", bound=Hashable)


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

    def add_all(self, items: Iterable[Item]) -> list[int]:
        """Return the numbers of many items, which is quicker than a call for each."""
        known = self._numbers
        numbers = [known.setdefault(item, len(known)) for item in items]
        self.items += [*islice(reversed(known), len(known) - len(self.items))][::-1]
        return numbers

    def combine(
        self, function: Callable[[int, int], Item], first: Integers, second: Integers
    ) -> tuple[Integers, int]:
        """Number function(a, b) all along two arrays, calling it once for each distinct pair.

        Also return what that cost, in steps.
        """
        width = int(second.max(initial=0)) + 1
        keys, positions = distinct(first * np.int64(width) + second)
        numbers = self.add_all([function(*divmod(key, width)) for key in keys.tolist()])
        return np.array(numbers, dtype=np.int64)[positions], LOOP_STEPS * len(numbers)
