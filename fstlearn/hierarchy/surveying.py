"""What entropy predicts for many inventories at once."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from math import log10
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, NamedTuple

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.base.files import PathLike, write_atomically
from fstlearn.base.plots import figure_html, new_figure, save_figure
from fstlearn.base.progress import with_progress
from fstlearn.base.reports import format_csv, format_text
from fstlearn.hierarchy.choices import ChoiceGraph
from fstlearn.hierarchy.division import id3
from fstlearn.hierarchy.inventory import InventoryLike, OrderLike, blaming
from fstlearn.hierarchy.reading import Inventories
from fstlearn.hierarchy.tree import Hierarchy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROOTS_IN_SUMMARY = 5
_ROOTS_IN_PLOT = 12
_DARK, _LIGHT = "#2b6a99", "#a9c8e0"


class SurveyRow(NamedTuple):
    """One inventory. `trees` is None past the budget; `unseparated` segments share a leaf."""

    inventory: str
    language: str
    segments: int
    root: str | None
    root_ties: tuple[str, ...]
    depth: int
    trees: int | None
    unseparated: int


@dataclass(frozen=True, repr=False)
class Survey:
    """A row for each inventory."""

    rows: tuple[SurveyRow, ...]

    def __iter__(self) -> Iterator[SurveyRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> SurveyRow:
        return self.rows[index]

    @property
    def roots(self) -> Counter[str]:
        """How many inventories have each feature at the root."""
        return Counter(row.root for row in self if row.root is not None)

    def summary(self) -> str:
        """Return the main findings in a few lines."""
        return format_text(self.findings())

    def findings(self) -> list[tuple[str, str]]:
        """Return the lines of the summary, each as a heading and its figures."""
        roots = ", ".join(f"{name} {n:,}" for name, n in self.roots.most_common(_ROOTS_IN_SUMMARY))
        counts = [row.trees for row in self if row.trees is not None]
        findings = {
            "Inventories": f"{len(self):,}",
            "Commonest roots": roots or "none",
            "With a tie at the root": f"{sum(bool(row.root_ties) for row in self):,}",
            "Depth": _spread([row.depth for row in self]),
            "Allowed trees": _spread(counts),
            "Too many to count in the budget": f"{len(self) - len(counts):,}",
            "With unseparated segments": f"{sum(bool(row.unseparated) for row in self):,}",
        }
        return list(findings.items())

    def save(self, path: PathLike) -> None:
        """Write the rows to a .csv or .tsv file."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".csv", ".tsv"):
            raise FstlearnError(f"Cannot save a survey as {path}. End the name in .csv or .tsv.")
        write_atomically(path, format_csv(self._cells(), "," if suffix == ".csv" else "\t"))

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Plot roots, depths and tree counts, and save them if given a .png, .svg or .pdf path."""
        figure = _plot(self)
        if path is not None:
            save_figure(figure, path)
        return figure

    def __str__(self) -> str:
        return f"{format_text(self._cells())}\n\n{self.summary()}"

    def __repr__(self) -> str:
        return f"<Survey of {len(self):,} inventories>"

    def _repr_html_(self) -> str:
        try:
            picture = figure_html(self.plot())
        except FstlearnError:  # Matplotlib is an extra.
            picture = ""
        return f"<pre>{escape(self.summary())}</pre>{picture}"

    def _cells(self) -> list[list[object]]:
        lines: list[list[object]] = [list(SurveyRow._fields)]
        for row in self:
            written = {
                "root": row.root or "",
                "root_ties": " ".join(row.root_ties),
                "trees": "over budget" if row.trees is None else row.trees,
            }
            lines.append(list((row._asdict() | written).values()))
        return lines


def survey(
    inventories: Mapping[str, InventoryLike],
    order: OrderLike = (),
    *,
    budget: int = limits.TIED_SEGMENT_SETS,
    progress: bool = False,
) -> Survey:
    """Run ID3 on each named inventory, and count the trees that entropy allows it.

    Args:
        inventories: a mapping from names to inventories, such as `read_inventories` gives.
        order: the features that break ties, highest first.
        budget: as for `count_trees`. An inventory that passes it gets no count.
        progress: show a bar on standard error, if that is a terminal.

    Returns:
        A row for each inventory, with a summary and a plot.

    Raises:
        FstlearnError: there is no inventory, or the one named in the message cannot be divided.
    """
    if not isinstance(inventories, Mapping) or not inventories:
        raise FstlearnError(
            "A survey needs a mapping from names to inventories, with at least one."
        )
    rows = []
    for name in with_progress(inventories, "inventories", shown=progress):
        language = inventories.language(name) if isinstance(inventories, Inventories) else ""
        with blaming(f"Inventory {name}"):
            rows.append(_survey_row(name, language, id3(inventories[name], order), budget))
    return Survey(tuple(rows))


def _survey_row(name: str, language: str, tree: Hierarchy, budget: int) -> SurveyRow:
    root = tree.root
    try:
        trees = ChoiceGraph.explore(root.contrasts, budget).count
    except BudgetError:
        trees = None
    unseparated = sum(map(len, tree.unseparated))
    return SurveyRow(
        name, language, len(tree.inventory), root.feature, root.ties, tree.depth, trees, unseparated
    )


def _spread(numbers: list[int]) -> str:
    if not numbers:
        return "unknown"
    least, median, most = map(_short, (min(numbers), median_low(numbers), max(numbers)))
    return f"median {median}, from {least} to {most}"


def _short(number: int) -> str:
    # A count may be too large for a float.
    return f"{number:,}" if number < 10**7 else f"{Decimal(number):.1e}"


def _plot(survey: Survey) -> "Figure":
    """Return the three panels side by side."""
    figure = new_figure(12, 3.8)
    for panel, axes in zip(
        (_plot_roots, _plot_depths, _plot_counts), figure.subplots(1, 3), strict=True
    ):
        panel(axes, survey)
        axes.spines[["top", "right"]].set_visible(False)
        axes.locator_params(
            axis="x" if panel is _plot_roots else "both", integer=True, min_n_ticks=1
        )
    return figure


def _plot_roots(axes: "Axes", survey: Survey) -> None:
    totals = dict(survey.roots.most_common(_ROOTS_IN_PLOT))
    tied = Counter(row.root for row in survey if row.root_ties)
    places = range(len(totals))
    alone = [total - tied[feature] for feature, total in totals.items()]
    axes.barh(places, list(totals.values()), color=_LIGHT, label="chosen among ties")
    axes.barh(places, alone, color=_DARK, label="most informative alone")
    axes.set_yticks(places, list(totals), parse_math=False)
    axes.invert_yaxis()
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, frameon=False, reverse=True
    )
    others = f" (the {_ROOTS_IN_PLOT} commonest)" if len(survey.roots) > _ROOTS_IN_PLOT else ""
    axes.set(title=f"Root feature{others}", xlabel="Inventories")


def _plot_depths(axes: "Axes", survey: Survey) -> None:
    depths = Counter(row.depth for row in survey)
    axes.bar(list(depths), list(depths.values()), color=_DARK)
    axes.set(title="Depth", xlabel="Features in the longest specification", ylabel="Inventories")


def _plot_counts(axes: "Axes", survey: Survey) -> None:
    # Logarithms of the integers, since a count may be too large for a float.
    points = [(row.segments, log10(row.trees)) for row in survey if row.trees is not None]
    sizes, magnitudes = [size for size, _ in points], [magnitude for _, magnitude in points]
    axes.scatter(sizes, magnitudes, 14, _DARK, alpha=0.25 if len(points) > 200 else 0.9, lw=0)
    axes.set_ylim(-0.03 * max([1, *magnitudes]), max([1, *magnitudes]) * 1.05)
    axes.yaxis.set_major_formatter(lambda power, _: f"$10^{{{power:g}}}$")
    missing = f" ({len(survey) - len(points):,} over budget)" if len(points) < len(survey) else ""
    axes.set(title=f"Allowed trees{missing}", xlabel="Segments", ylabel="Trees")
