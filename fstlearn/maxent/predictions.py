"""Predicted probabilities beside observed shares, as a table and as a plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.base.files import PathLike
from fstlearn.base.plots import new_figure, save_figure
from fstlearn.base.reports import Report, Rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_VECTOR_POINTS = 5000


class Prediction(NamedTuple):
    """One overt form. `observed` is its share of its input's frequency, or nan if that is 0."""

    input: str
    output: str
    frequency: float
    observed: float
    predicted: float


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Report, Sequence[Prediction]):
    """A sequence with one `Prediction` for each overt form. The columns are also attributes."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    frequencies: Floats
    observed: Floats
    predicted: Floats
    log_likelihood: float

    def __post_init__(self) -> None:
        for column in (self.frequencies, self.observed, self.predicted):
            column.flags.writeable = False

    def __len__(self) -> int:
        return len(self.inputs)

    @overload
    def __getitem__(self, index: int) -> Prediction: ...
    @overload
    def __getitem__(self, index: slice) -> list[Prediction]: ...
    def __getitem__(self, index: int | slice) -> Prediction | list[Prediction]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        numbers = self.frequencies[index], self.observed[index], self.predicted[index]
        return Prediction(self.inputs[index], self.outputs[index], *map(float, numbers))

    def rows(self) -> Rows:
        return [Prediction._fields, *self]

    def notes(self) -> list[str]:
        return [f"Log-likelihood {self.log_likelihood:z.4f}"]

    def to_dict(self) -> dict[str, Any]:
        return {"log_likelihood": self.log_likelihood, "predictions": self.records()}

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Plot observed against predicted, and save it if given a .png, .svg or .pdf path."""
        figure = new_figure(4.5, 4.5)
        axes = figure.subplots()
        axes.axline((0, 0), (1, 1), color="0.7", linewidth=1, zorder=0)
        axes.plot(
            self.predicted,
            self.observed,
            "o",
            markersize=5,
            markeredgewidth=0,
            alpha=float(np.clip(8 / np.sqrt(len(self)), 0.05, 0.8)),
            rasterized=len(self) > _MAX_VECTOR_POINTS,
        )
        axes.set(xlabel="Predicted probability", ylabel="Observed share", aspect="equal")
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), title=self.notes()[0])
        if path is not None:
            save_figure(figure, path)
        return figure
