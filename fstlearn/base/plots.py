"""Making, saving and showing plots. Matplotlib is an extra, and is imported only when needed."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_FORMATS = ("png", "svg", "pdf")


def new_figure(width: float, height: float) -> "Figure":
    """Return an empty figure of this size in inches, which needs no display."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise FstlearnError('Plots need matplotlib. In a clone, pip install ".[draw]".') from error
    return Figure(figsize=(width, height), layout="constrained")


def plot_format(path: PathLike) -> str:
    """Return the format that a path's suffix names."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in PLOT_FORMATS:
        raise FstlearnError(f"Cannot save a plot as {path}. End the name in .png, .svg or .pdf.")
    return suffix


def save_figure(figure: "Figure", path: PathLike) -> None:
    """Write a figure in the format that the path's suffix names."""
    write_atomically(path, _rendered(figure, plot_format(path)))


def figure_html(figure: "Figure") -> str:
    """Return a figure as an element of a notebook's page."""
    return inline_svg(_rendered(figure, "svg").decode())


def inline_svg(document: str) -> str:
    """Return an SVG document without the XML prologue, which HTML does not allow."""
    return document[document.index("<svg") :]


def _rendered(figure: "Figure", picture_format: str) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=picture_format, dpi=150)
    return picture.getvalue()
