"""The columns that a tableau and a sequence of tableaux share: checks, equality and display."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fstlearn.base.arrays import Floats
from fstlearn.base.errors import FstlearnError
from fstlearn.ot.tableaux.display import TableauDisplay
from fstlearn.ot.tableaux.strata import GrammarLike

_FAITHFULNESS_PREFIXES = ("ide", "fai", "id(", "max", "dep", "map", "*ma")


def is_faithfulness_name(name: str) -> bool:
    """Tell a faithfulness constraint by its name, as OTSoft does."""
    return name.lower().startswith(_FAITHFULNESS_PREFIXES) or name.startswith("F:")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class CandidateRows(ABC):
    """The columns that one tableau and a sequence of tableaux have in common."""

    constraints: tuple[str, ...]
    candidates: tuple[str, ...]
    violations: Floats
    frequencies: Floats
    hidden: tuple[str, ...] | None
    faithfulness: tuple[bool, ...]

    def __init__(
        self,
        constraints: Iterable[str],
        candidates: Iterable[str],
        violations: ArrayLike,
        frequencies: ArrayLike | None,
        hidden: Iterable[str] | None,
        faithfulness: Iterable[bool] | None,
    ) -> None:
        names, forms = tuple(constraints), tuple(candidates)
        if frequencies is None:
            frequencies = np.zeros(len(forms))
        if faithfulness is None:
            faithfulness = map(is_faithfulness_name, names)
        vars(self).update(
            constraints=names,
            candidates=forms,
            violations=_numbers(violations, (len(forms), len(names)), "violations"),
            frequencies=_numbers(frequencies, (len(forms),), "frequencies"),
            hidden=None if hidden is None else tuple(hidden),
            faithfulness=tuple(map(bool, faithfulness)),
        )
        self._check()

    def _check(self) -> None:
        if not self.constraints:
            raise FstlearnError("A tableau needs at least one constraint.")
        if repeated := [name for name, count in Counter(self.constraints).items() if count > 1]:
            raise FstlearnError(f"Two constraints are named {repeated[0]!r}. Rename one.")
        if len(self.faithfulness) != len(self.constraints):
            raise FstlearnError("Give one faithfulness flag, True or False, for each constraint.")
        if self.hidden is not None and len(self.hidden) != len(self.candidates):
            raise FstlearnError("Give one hidden structure for each candidate.")
        if (self.frequencies < 0).any():
            form = self.candidates[self.frequencies.argmin()]
            raise FstlearnError(f"The frequency of {form!r} is negative. Give 0 or more.")

    @property
    def labels(self) -> tuple[str, ...]:
        """What to call each row: its hidden structure, where the data has any."""
        return self.hidden or self.candidates

    @abstractmethod
    def _evaluations(self, grammar: GrammarLike | None) -> Iterable[TableauDisplay]:
        """Evaluate each tableau."""

    def to_text(self, grammar: GrammarLike | None = None) -> str:
        """Return aligned text: under a ranking or weights if given, else as observed."""
        return "\n\n".join(item.to_text() for item in self._evaluations(grammar))

    def to_html(self, grammar: GrammarLike | None = None) -> str:
        """Return an HTML table for each tableau."""
        return "\n<br>\n".join(item.to_html() for item in self._evaluations(grammar))

    def to_latex(self, grammar: GrammarLike | None = None) -> str:
        """Return a tabular for each tableau. The pointing hand needs the package pifont."""
        return "\n\n".join(item.to_latex() for item in self._evaluations(grammar))

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        columns = [field.name for field in fields(self) if field.name != "source"]
        return all(_same(getattr(self, name), getattr(other, name)) for name in columns)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(
            {
                name: read_only(value) if isinstance(value, np.ndarray) else value
                for name, value in state.items()
            }
        )


def _numbers(values: ArrayLike, shape: tuple[int, ...], what: str) -> Floats:
    problem = f"The {what} must be finite numbers in an array of shape {shape}."
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise FstlearnError(problem) from error
    if array.shape != shape or not np.isfinite(array).all():
        raise FstlearnError(problem)
    # A copy, so that later changes to the caller's array do not reach the tableau.
    return read_only(array.copy()) if array.flags.writeable else array


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Lock an array against changes."""
    array.flags.writeable = False
    return array


def _same(first: Any, second: Any) -> bool:
    return bool(np.array_equal(first, second) if isinstance(first, np.ndarray) else first == second)
