"""The summary plot of a survey: root features, depths and numbers of allowed trees."""

from collections import Counter
from math import log10
from typing import TYPE_CHECKING

from fstlearn.base.plots import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fstlearn.hierarchy.surveying import Survey

_MOST_ROOTS = 12
_DARK, _LIGHT = "#2b6a99", "#a9c8e0"


def plot_survey(survey: "Survey") -> "Figure":
    """Return the three panels side by side."""
    figure = new_figure(12, 3.8)
    for panel, axes in zip((_roots, _depths, _counts), figure.subplots(1, 3), strict=True):
        panel(axes, survey)
        axes.spines[["top", "right"]].set_visible(False)
        axes.locator_params(axis="x" if panel is _roots else "both", integer=True, min_n_ticks=1)
    return figure


def _roots(axes: "Axes", survey: "Survey") -> None:
    totals = dict(survey.roots.most_common(_MOST_ROOTS))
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
    others = f" (the {_MOST_ROOTS} commonest)" if len(survey.roots) > _MOST_ROOTS else ""
    axes.set(title=f"Root feature{others}", xlabel="Inventories")


def _depths(axes: "Axes", survey: "Survey") -> None:
    depths = Counter(row.depth for row in survey)
    axes.bar(list(depths), list(depths.values()), color=_DARK)
    axes.set(title="Depth", xlabel="Features in the longest specification", ylabel="Inventories")


def _counts(axes: "Axes", survey: "Survey") -> None:
    # Logarithms of the integers, since a count may be too large for a float.
    points = [(row.segments, log10(row.trees)) for row in survey if row.trees is not None]
    sizes, magnitudes = [size for size, _ in points], [magnitude for _, magnitude in points]
    axes.scatter(sizes, magnitudes, 14, _DARK, alpha=0.25 if len(points) > 200 else 0.9, lw=0)
    axes.set_ylim(-0.03 * max([1, *magnitudes]), max([1, *magnitudes]) * 1.05)
    axes.yaxis.set_major_formatter(lambda power, _: f"$10^{{{power:g}}}$")
    missing = f" ({len(survey) - len(points):,} over budget)" if len(points) < len(survey) else ""
    axes.set(title=f"Allowed trees{missing}", xlabel="Segments", ylabel="Trees")
