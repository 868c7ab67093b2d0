"""The results of ranking: strata or weights, with the conditions that any solution must meet."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.base.reports import format_html, format_text
from fstlearn.ot.tableaux.conditions import (
    RankingCondition,
    WeightingCondition,
    necessary_rankings,
    ranking_conditions,
    weighting_conditions,
)
from fstlearn.ot.tableaux.demotion import Bias, demote
from fstlearn.ot.tableaux.display import format_number
from fstlearn.ot.tableaux.ercs import Ercs
from fstlearn.ot.tableaux.harmonic import least_weights
from fstlearn.ot.tableaux.hasse import HasseDiagram
from fstlearn.ot.tableaux.strata import Strata

_PARSES_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Ranking:
    """Strata under which every winner is optimal, however each stratum is ordered within.

    It iterates over its strata, so it can be passed wherever a ranking is wanted. With hidden
    structure, `parses` has those chosen for ambiguous winners, and the conditions assume them.
    """

    constraints: tuple[str, ...]
    _strata: Strata
    _ercs: Ercs = field(compare=False)
    parses: tuple[str, ...] = ()

    @staticmethod
    def of(
        constraints: tuple[str, ...], ercs: Ercs, method: str = "rcd", bias: Bias | None = None
    ) -> "Ranking":
        """Rank by constraint demotion, given consistent ERCs."""
        width = len(constraints)
        strata = demote(ercs, bias or Bias(np.zeros(width, bool), np.zeros((0, width))), method)
        named = tuple(tuple(constraints[index] for index in stratum) for stratum in strata)
        return Ranking(constraints, named, ercs)

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return iter(self._strata)

    @property
    def strata(self) -> list[list[str]]:
        """The names of the constraints in each stratum, highest first."""
        return [list(stratum) for stratum in self._strata]

    @property
    def order(self) -> list[str]:
        """One total order that respects the strata."""
        return list(chain.from_iterable(self._strata))

    @cached_property
    def conditions(self) -> tuple[RankingCondition, ...]:
        """The shortest statement of which rankings give the winners."""
        place = self.order.index
        conditions = ranking_conditions(self._ercs, self.constraints)
        return tuple(sorted(conditions, key=lambda condition: sorted(map(place, condition.higher))))

    @cached_property
    def necessary(self) -> tuple[tuple[str, str], ...]:
        """Each pair (higher, lower) that holds in every ranking that gives the winners."""
        return necessary_rankings(self._ercs, self.constraints)

    def hasse(self) -> HasseDiagram:
        """Return the diagram of the necessary rankings."""
        return HasseDiagram.of(self.order, self.necessary, self.conditions)

    def _table(self) -> list[list[str]]:
        return [[f"Stratum {n}", ", ".join(names)] for n, names in enumerate(self._strata, 1)]

    def __repr__(self) -> str:
        conditions = [f"  {condition}" for condition in self.conditions] or ["  none"]
        lines = [format_text(self._table()), "", "Necessary rankings:", *conditions]
        return "\n".join(lines + _parse_lines(self.parses))

    def _repr_html_(self) -> str:
        conditions = [["Necessary rankings"], *([str(condition)] for condition in self.conditions)]
        tables = format_html([["", "Constraints"], *self._table()]) + format_html(conditions)
        return tables + html.escape("".join(_parse_lines(self.parses)))


@dataclass(frozen=True, repr=False)
class Weighting(Mapping[str, float]):
    """The weights of least sum, each at least 1, under which each winner leads by at least 1.

    It is a mapping from constraints to weights, so it can be passed wherever weights are wanted.
    """

    constraints: tuple[str, ...]
    _weights: tuple[float, ...]
    _differences: Floats = field(compare=False)
    parses: tuple[str, ...] = ()

    @staticmethod
    def of(constraints: tuple[str, ...], differences: Floats) -> "Weighting | None":
        """Find the weights for rows of differences, if there are any."""
        weights = least_weights(differences)
        if weights is None:
            return None
        return Weighting(constraints, tuple(weights.tolist()), differences)

    def __getitem__(self, name: str) -> float:
        return self.weights[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.constraints)

    def __len__(self) -> int:
        return len(self.constraints)

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each constraint."""
        return dict(zip(self.constraints, self._weights, strict=True))

    @cached_property
    def conditions(self) -> tuple[WeightingCondition, ...]:
        """The inequalities that say which positive weights give the winners."""
        return weighting_conditions(self._differences, self.constraints)

    def _table(self) -> list[list[str]]:
        heaviest_first = sorted(self.weights.items(), key=lambda item: -item[1])
        return [["Constraint", "Weight"], *([n, format_number(w)] for n, w in heaviest_first)]

    def __repr__(self) -> str:
        return "\n".join([format_text(self._table()), *_parse_lines(self.parses)])

    def _repr_html_(self) -> str:
        return format_html(self._table()) + html.escape("".join(_parse_lines(self.parses)))


def _parse_lines(parses: tuple[str, ...]) -> list[str]:
    more = f" and {len(parses) - _PARSES_SHOWN} more" if len(parses) > _PARSES_SHOWN else ""
    listed = ", ".join(parses[:_PARSES_SHOWN])
    return ["", f"This assumes the parses {listed}{more}."] if parses else []
