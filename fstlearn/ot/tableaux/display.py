"""The rules, signs and cells of a tableau, as text, HTML and LaTeX."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from fstlearn.base.reports import Latex, format_html, format_latex, format_text

_LATEX_SIGNS = {"☞": r"\ding{43}", "☹": r"\ding{55}", "": ""}
_HTML_RULES = {"|": "solid", "¦": "dashed", "": "none"}


def format_number(value: float) -> str:
    """Write a number briefly, a whole one without a decimal point."""
    return f"{value + 0.0:.10g}"


class Column(NamedTuple):
    """The cells of a column, header first, and the rule on its left."""

    rule: str
    cells: list[str]


class TableauDisplay(ABC):
    """Whatever is shown as a tableau."""

    @abstractmethod
    def _signs(self) -> list[str]:
        """Return ☞, ☹ or nothing for each row, headers included."""

    @abstractmethod
    def _columns(self) -> list[Column]: ...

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
