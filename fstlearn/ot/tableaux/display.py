"""A tableau under a grammar, and its display as text, HTML and LaTeX.

☞ marks an optimum, ! a fatal violation, and ☹ an observed form that the grammar rejects. With no
grammar, ☞ marks the observed forms. The constraints of a stratum pool their violations.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fstlearn.base.reports import Latex, format_html, format_latex, format_text
from fstlearn.ot.tableaux.strata import GrammarLike, Strata, as_grammar

if TYPE_CHECKING:
    from fstlearn.ot.tableaux.tableau import Tableau

_MOST_ASTERISKS = 5
_LATEX_SIGNS = {"☞": r"\ding{43}", "☹": r"\ding{55}", "": ""}
_HTML_RULES = {"|": "solid", "¦": "dashed", "": "none"}


def format_number(value: float) -> str:
    """Write a number briefly, a whole one without a decimal point."""
    return f"{value + 0.0:.10g}"


class Fatal(NamedTuple):
    """The constraint on which a candidate loses, and the violations that it could have had."""

    column: int
    allowed: float


class _Column(NamedTuple):
    """The cells of a column, header first, and the rule on its left."""

    rule: str
    cells: list[str]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """A tableau under strata, under weights, or as it was observed."""

    tableau: "Tableau"
    strata: Strata | None = None
    weights: tuple[float, ...] | None = None

    @staticmethod
    def of(tableau: "Tableau", grammar: GrammarLike | None) -> "Evaluation":
        """Evaluate under a ranking, a mapping of weights, or a result of `rank`."""
        if grammar is None:
            return Evaluation(tableau)
        checked = as_grammar(grammar, tableau.constraints)
        if isinstance(checked, Mapping):
            return Evaluation(tableau, weights=tuple(checked.values()))
        return Evaluation(tableau, strata=checked)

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

    def to_text(self) -> str:
        """Return aligned text, with | between strata and ¦ within one."""
        columns = self._columns()
        return format_text(
            (
                [
                    sign or " ",
                    *(part for c in columns for part in (c.rule, c.cells[row]) if c.rule or part),
                ]
                for row, sign in enumerate(self._signs())
            ),
            separator=" ",
        )

    def to_html(self) -> str:
        """Return an HTML table, with dashed rules within a stratum."""
        columns = self._columns()
        styles = [
            f"border-left: 1px {_HTML_RULES[c.rule]}; text-align: {'center' if c.rule else 'left'}"
            for c in columns
        ]
        rows = zip(self._signs(), *(column.cells for column in columns), strict=True)
        return format_html(rows, ["", *styles])

    def to_latex(self) -> str:
        """Return a tabular, with no rule within a stratum. It needs the package pifont."""
        columns = self._columns()
        layout = "".join({"|": "|c", "¦": "c", "": "l"}[column.rule] for column in columns)
        signs = [Latex(_LATEX_SIGNS[sign]) for sign in self._signs()]
        rows = zip(signs, *(column.cells for column in columns), strict=True)
        return format_latex(list(rows), f"|r{layout}|")

    __str__ = __repr__ = to_text
    _repr_html_ = to_html

    def _signs(self) -> list[str]:
        optimal, optima = set(self.optimal_rows), set(self.optima)
        signs = [
            "☞" if row in optimal else "☹" if frequency and form not in optima else ""
            for row, (form, frequency) in enumerate(
                zip(self.tableau.candidates, self.tableau.frequencies, strict=True)
            )
        ]
        return ["", *signs] if self.weights is None else ["", "", *signs]

    def _columns(self) -> list[_Column]:
        tableau = self.tableau

        def column(rule: str, name: str, cells: list[str], weight: str = "") -> _Column:
            return _Column(rule, [name, *([] if self.weights is None else [weight]), *cells])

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
