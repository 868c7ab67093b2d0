"""Finite tableaux: an input, its candidates, their violations and their observed frequencies.

`Tableau` is one competition, and `EvaluatedTableau` is one under a grammar. `Tableaux` is a
sequence of them over the same constraints, kept in flat arrays with one row per candidate, so that
learners never loop over rows in Python.

With hidden structure, a row is a parse: `hidden` holds its full structure, `candidates` the overt
form that is heard, and `frequencies` the frequency of that overt form, repeated on each parse.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from fstlearn.base.arrays import Indices
from fstlearn.base.errors import FstlearnError
from fstlearn.ot.tableaux.display import Column, TableauDisplay, format_number
from fstlearn.ot.tableaux.rows import CandidateRows, read_only
from fstlearn.ot.tableaux.strata import (
    GrammarLike,
    Strata,
    as_grammar,
    as_partial_order,
    constraint_named,
    dominations,
)

_MOST_ASTERISKS = 5
_TABLEAUX_SHOWN = 30


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Tableau(CandidateRows):
    """One input and its candidates. `violations` has a row per candidate."""

    input: str

    def __init__(
        self,
        input: str,
        constraints: Iterable[str],
        candidates: Iterable[str],
        violations: ArrayLike,
        frequencies: ArrayLike | None = None,
        *,
        hidden: Iterable[str] | None = None,
        faithfulness: Iterable[bool] | None = None,
    ) -> None:
        super().__init__(constraints, candidates, violations, frequencies, hidden, faithfulness)
        if not self.candidates:
            raise FstlearnError(f"The tableau for {input!r} has no candidates. Give at least one.")
        vars(self).update(input=input)

    def __len__(self) -> int:
        return len(self.candidates)

    @property
    def winners(self) -> tuple[str, ...]:
        """The forms that were observed: those with a frequency above 0."""
        rows = np.flatnonzero(self.frequencies)
        return tuple(dict.fromkeys(self.candidates[row] for row in rows))

    def under(self, grammar: GrammarLike) -> "EvaluatedTableau":
        """Evaluate under a ranking, or under a mapping from constraints to weights."""
        return EvaluatedTableau.of(self, grammar)

    def _evaluations(self, grammar: GrammarLike | None) -> Iterable[TableauDisplay]:
        return [EvaluatedTableau.of(self, grammar)]

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()


class Fatal(NamedTuple):
    """The constraint on which a candidate loses, and the violations that it could have had."""

    column: int
    allowed: float


@dataclass(frozen=True, repr=False)
class EvaluatedTableau(TableauDisplay):
    """A tableau under strata, under weights, or as it was observed.

    ☞ marks an optimum, ! a fatal violation, and ☹ an observed form that the grammar rejects. With
    no grammar, ☞ marks the observed forms. The constraints of a stratum pool their violations.
    """

    tableau: Tableau
    strata: Strata | None = None
    weights: tuple[float, ...] | None = None

    @staticmethod
    def of(tableau: Tableau, grammar: GrammarLike | None) -> "EvaluatedTableau":
        """Evaluate under a ranking, a mapping of weights, or a result of `rank`."""
        if grammar is None:
            return EvaluatedTableau(tableau)
        checked = as_grammar(grammar, tableau.constraints)
        if isinstance(checked, Mapping):
            return EvaluatedTableau(tableau, weights=tuple(checked.values()))
        return EvaluatedTableau(tableau, strata=checked)

    @cached_property
    def fatal(self) -> tuple[Fatal | None, ...]:
        """Where each candidate loses under the strata; None for an optimum."""
        violations = self.tableau.violations
        fatal: list[Fatal | None] = [None] * len(violations)
        alive = np.arange(len(violations))
        for stratum in self.strata or ():
            columns = [self.tableau.constraints.index(name) for name in stratum]
            totals = violations[alive][:, columns].sum(axis=1).round(9)
            best = violations[alive[totals.argmin()]]
            for row in alive[totals > totals.min()]:
                column = next(c for c in columns if violations[row, c] > best[c])
                fatal[row] = Fatal(column, float(best[column]))
            alive = alive[totals == totals.min()]
        return tuple(fatal)

    @cached_property
    def harmonies(self) -> tuple[Fraction, ...]:
        """Minus each weighted sum of violations, in exact decimals so that 0.1 + 0.2 ties 0.3."""
        if self.weights is None:
            return ()
        weights = [Fraction(str(weight)) for weight in self.weights]
        return tuple(
            -sum((w * Fraction(str(v)) for w, v in zip(weights, row, strict=True)), Fraction())
            for row in self.tableau.violations.tolist()
        )

    @cached_property
    def optimal_rows(self) -> tuple[int, ...]:
        """The rows that win."""
        if self.weights is not None:
            best = max(self.harmonies)
            return tuple(row for row, harmony in enumerate(self.harmonies) if harmony == best)
        if self.strata is not None:
            return tuple(row for row, fatal in enumerate(self.fatal) if fatal is None)
        return tuple(np.flatnonzero(self.tableau.frequencies).tolist())

    @property
    def optima(self) -> tuple[str, ...]:
        """The forms that win."""
        return tuple(dict.fromkeys(self.tableau.candidates[row] for row in self.optimal_rows))

    def _signs(self) -> list[str]:
        optimal, optima = set(self.optimal_rows), set(self.optima)
        signs = [
            "☞" if row in optimal else "☹" if frequency and form not in optima else ""
            for row, (form, frequency) in enumerate(
                zip(self.tableau.candidates, self.tableau.frequencies, strict=True)
            )
        ]
        return ["", *signs] if self.weights is None else ["", "", *signs]

    def _columns(self) -> list[Column]:
        tableau = self.tableau

        def column(rule: str, name: str, cells: list[str], weight: str = "") -> Column:
            return Column(rule, [name, *([] if self.weights is None else [weight]), *cells])

        columns = [column("", tableau.input, list(tableau.labels), "weight")]
        if tableau.hidden:
            columns.append(column("|", "overt", list(tableau.candidates)))
        if not np.isin(tableau.frequencies, (0, 1)).all():
            columns.append(column("|", "frequency", list(map(format_number, tableau.frequencies))))
        for stratum in self.strata or [[name] for name in tableau.constraints]:
            for name in stratum:
                index = tableau.constraints.index(name)
                weight = "" if self.weights is None else format_number(self.weights[index])
                rule = "|" if name == stratum[0] else "¦"
                columns.append(column(rule, name, self._marks(index), weight))
        if self.weights is not None:
            columns.append(column("|", "H", [format_number(float(h)) for h in self.harmonies]))
        return columns

    def _marks(self, column: int) -> list[str]:
        """Write a constraint's violations: as asterisks if they are few and whole."""
        counts = self.tableau.violations[:, column].tolist()
        asterisks = self.weights is None and set(counts) <= set(range(_MOST_ASTERISKS + 1))
        cells = []
        for count, fatal in zip(counts, self.fatal, strict=True):
            cell = "*" * int(count) if asterisks else format_number(count) if count else ""
            if fatal and fatal.column == column:
                cut = int(fatal.allowed) + 1 if asterisks else len(cell)
                cell = f"{cell[:cut]}!{cell[cut:]}"
            cells.append(cell)
        return cells


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Tableaux(CandidateRows, Sequence[Tableau]):
    """A sequence of tableaux. Tableau i has the rows from offsets[i] up to offsets[i + 1].

    `fixed_rankings` are pairs (higher, lower) that ranking and typology take as given.
    """

    inputs: tuple[str, ...]
    offsets: Indices
    fixed_rankings: tuple[tuple[str, str], ...]
    source: str | None

    def __init__(
        self,
        constraints: Iterable[str],
        inputs: Iterable[str],
        offsets: ArrayLike,
        candidates: Iterable[str],
        violations: ArrayLike,
        frequencies: ArrayLike | None = None,
        *,
        hidden: Iterable[str] | None = None,
        faithfulness: Iterable[bool] | None = None,
        fixed_rankings: Iterable[tuple[str, str]] = (),
        source: str | None = None,
    ) -> None:
        super().__init__(constraints, candidates, violations, frequencies, hidden, faithfulness)
        names, bounds = tuple(inputs), read_only(np.array(offsets, dtype=np.int64))
        if (
            bounds.shape != (len(names) + 1,)
            or (bounds[0], bounds[-1]) != (0, len(self.candidates))
            or (np.diff(bounds) <= 0).any()
        ):
            raise FstlearnError(
                "The offsets must rise from 0 to the number of candidates, one step for each input."
            )
        fixed = as_partial_order(fixed_rankings, self.constraints)
        vars(self).update(inputs=names, offsets=bounds, fixed_rankings=fixed, source=source)

    @staticmethod
    def of(tableaux: "TableauxLike") -> "Tableaux":
        """Return one tableau, or any iterable of tableaux, as a `Tableaux`."""
        if isinstance(tableaux, Tableaux):
            return tableaux
        items = list(tableaux) if isinstance(tableaux, Iterable) else [tableaux]
        if not items or not all(isinstance(item, Tableau) for item in items):
            raise FstlearnError("Expected one or more tableaux. Read a file with read_tableaux.")
        first = items[0]
        if odd := [item for item in items if item.constraints != first.constraints]:
            raise FstlearnError(
                f"The tableaux for {first.input!r} and {odd[0].input!r} have different columns. "
                "Give every tableau the same constraints in the same order."
            )
        has_hidden = any(item.hidden for item in items)
        return Tableaux(
            first.constraints,
            [item.input for item in items],
            np.cumsum([0, *map(len, items)]),
            chain.from_iterable(item.candidates for item in items),
            np.concatenate([item.violations for item in items]),
            np.concatenate([item.frequencies for item in items]),
            hidden=chain.from_iterable(item.labels for item in items) if has_hidden else None,
            faithfulness=first.faithfulness,
        )

    def __len__(self) -> int:
        return len(self.inputs)

    def __iter__(self) -> Iterator[Tableau]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Tableau: ...
    @overload
    def __getitem__(self, index: slice) -> "Tableaux": ...
    def __getitem__(self, index: int | slice) -> "Tableau | Tableaux":
        if isinstance(index, slice):
            return self.select(np.arange(len(self))[index])
        index = range(len(self))[index]
        rows = slice(*self.offsets[index : index + 2])
        return Tableau(
            self.inputs[index],
            self.constraints,
            self.candidates[rows],
            self.violations[rows],
            self.frequencies[rows],
            hidden=self.hidden and self.hidden[rows],
            faithfulness=self.faithfulness,
        )

    @cached_property
    def row_tableau(self) -> Indices:
        """For each row, the index of its tableau."""
        return read_only(np.repeat(np.arange(len(self)), np.diff(self.offsets)))

    @cached_property
    def row_overt(self) -> Indices:
        """For each row, the first row of its tableau that is a parse of the same overt form.

        Without hidden structure each row is its own form, whatever it is called.
        """
        if self.hidden is None:
            return read_only(np.arange(len(self.candidates)))
        first: dict[tuple[int, str], int] = {}
        forms = zip(self.row_tableau.tolist(), self.candidates, strict=True)
        return read_only(np.array([first.setdefault(form, row) for row, form in enumerate(forms)]))

    def select(self, indices: ArrayLike) -> "Tableaux":
        """Return the tableaux at these indices, or where this mask is true."""
        chosen = np.arange(len(self))[np.asarray(indices) if np.size(indices) else slice(0)]
        sizes = np.diff(self.offsets)[chosen]
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        rows = np.arange(offsets[-1]) + np.repeat(self.offsets[chosen] - offsets[:-1], sizes)
        return replace(
            self,
            inputs=_pick(self.inputs, chosen),
            offsets=offsets,
            candidates=_pick(self.candidates, rows),
            violations=self.violations[rows],
            frequencies=self.frequencies[rows],
            hidden=self.hidden and _pick(self.hidden, rows),
        )

    def keep_constraints(self, names: Iterable[str]) -> "Tableaux":
        """Return the same tableaux with only these constraints."""
        kept = tuple(constraint_named(name, self.constraints) for name in names)
        columns = [self.constraints.index(name) for name in kept]
        return replace(
            self,
            constraints=kept,
            violations=self.violations[:, columns],
            faithfulness=tuple(self.faithfulness[column] for column in columns),
            fixed_rankings=tuple(pair for pair in self.fixed_rankings if set(pair) <= set(kept)),
        )

    def with_faithfulness(self, names: Iterable[str]) -> "Tableaux":
        """Return the same tableaux with these constraints, and no others, as faithfulness."""
        chosen = {constraint_named(name, self.constraints) for name in names}
        return replace(self, faithfulness=tuple(name in chosen for name in self.constraints))

    def with_fixed_ranking(self, ranking: str) -> "Tableaux":
        """Return the same tableaux with a partial ranking, such as "A >> B, C", taken as given."""
        added = dominations(ranking, self.constraints)
        return replace(self, fixed_rankings=(*self.fixed_rankings, *added))

    @property
    def place(self) -> str:
        """The start of an error message about these tableaux: their file, if they have one."""
        return f"{self.source}: " if self.source else ""

    def require_winners(self) -> None:
        """Raise unless some candidate was observed: without one there is nothing to learn from."""
        if not self.frequencies.any():
            raise FstlearnError(
                f"{self.place}No row has a frequency above 0, so there are no winners. Put 1, or "
                "a count, in the frequency column (column 3 of an OTSoft or CSV file) of each "
                "winner's row. A Praat grammar takes its frequencies from a PairDistribution."
            )

    def __repr__(self) -> str:
        return (
            f"<Tableaux: {len(self)} inputs, {len(self.candidates)} candidates, "
            f"{len(self.constraints)} constraints>"
        )

    def _evaluations(self, grammar: GrammarLike | None) -> Iterable[TableauDisplay]:
        return (EvaluatedTableau.of(tableau, grammar) for tableau in self)

    def _rest(self) -> str:
        left = len(self) - _TABLEAUX_SHOWN
        return f"\n\n... and {left} more tableaux" if left > 0 else ""

    def __str__(self) -> str:
        return self[:_TABLEAUX_SHOWN].to_text() + self._rest()

    def _repr_html_(self) -> str:
        return self[:_TABLEAUX_SHOWN].to_html() + self._rest()


TableauxLike = Tableau | Iterable[Tableau]


def _pick(items: tuple[str, ...], indices: Indices) -> tuple[str, ...]:
    return tuple(map(items.__getitem__, indices.tolist()))
