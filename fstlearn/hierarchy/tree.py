"""A contrastive hierarchy: the tree, its specifications, its machines and its pictures."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, write_atomically
from fstlearn.base.plots import inline_svg
from fstlearn.base.reports import format_csv, format_html, format_text
from fstlearn.hierarchy import display
from fstlearn.hierarchy.node import Node
from fstlearn.segments import FeatureTable

if TYPE_CHECKING:
    from fstlearn.grammar import Grammar


@dataclass(frozen=True, repr=False)
class Hierarchy:
    """A feature tree over an inventory. Two are equal if they make the same cuts."""

    root: Node

    @property
    def inventory(self) -> FeatureTable:
        """The segments with all their values, contrastive or not."""
        return self.root.contrasts.table

    @property
    def depth(self) -> int:
        """The number of features in the longest specification."""
        return self.root.depth

    @property
    def features(self) -> tuple[str, ...]:
        """The contrastive features, from the top of the tree down."""
        return tuple(dict.fromkeys(node.feature for node in self.root.walk() if node.feature))

    @property
    def specifications(self) -> dict[str, dict[str, str]]:
        """The values on the way down to each segment, as in {"æ": {"ATR": "+", "low": "+"}}."""
        return self.root.specifications

    @property
    def unseparated(self) -> tuple[tuple[str, ...], ...]:
        """The groups of segments that no feature tells apart. Each group shares a leaf."""
        return self.root.unseparated

    def feature_table(self) -> FeatureTable:
        """Return the specifications as a table for any learner, with 0 for what is redundant."""
        return FeatureTable(self.features, self.specifications)

    def specifier(self) -> "Grammar":
        """Return the machine from words to the contrastive values of their segments."""
        from fstlearn.hierarchy.machines import specifier

        return specifier(self.root)

    def restorer(self, *, as_values: bool = False) -> "Grammar":
        """Return the inverse of the specifier. It writes segments, or else all their values."""
        from fstlearn.hierarchy.machines import restorer

        return restorer(self.root, as_values)

    def classifier(self) -> "Grammar":
        """Return the machine from full sets of values, in column order, to segments.

        It heeds only what the tree asks about, so it also classifies sounds of other languages.
        """
        from fstlearn.hierarchy.machines import classifier

        return classifier(self.root)

    def specification_rows(self) -> list[list[str]]:
        """Return a header and a row for each segment, blank where a value is redundant."""
        features = self.features
        return [
            ["segment", *features],
            *(
                [segment, *(values.get(feature, "") for feature in features)]
                for segment, values in self.specifications.items()
            ),
        ]

    def to_text(self, *, styled: bool = False) -> str:
        """Return the tree as text; `styled` adds a terminal's codes for bold and italics."""
        return display.as_text(self.root, styled)

    def to_table(self) -> str:
        """Return the specifications in aligned columns."""
        return format_text(self.specification_rows())

    def to_latex(self) -> str:
        """Return the tree as a `forest` environment."""
        return display.as_forest(self.root)

    def to_svg(self) -> str:
        """Return a picture of the tree."""
        return display.as_picture(self.root, "svg").decode()

    def to_record(self) -> dict[str, Any]:
        """Return the tree and its specifications as JSON values."""
        return {
            "tree": display.as_record(self.root),
            "depth": self.depth,
            "specifications": self.specifications,
            "unseparated": self.unseparated,
        }

    def save(self, path: PathLike) -> None:
        """Write the tree (.svg, .png, .pdf, .tex, .txt) or its feature table (.tsv, .csv)."""
        suffix = Path(path).suffix.lower().removeprefix(".")
        if suffix in ("svg", "png", "pdf"):
            write_atomically(path, display.as_picture(self.root, suffix))
        elif suffix in ("tex", "txt"):
            write_atomically(path, (self.to_latex() if suffix == "tex" else self.to_text()) + "\n")
        elif suffix in ("tsv", "csv"):
            rows = self.feature_table().as_rows()
            write_atomically(path, format_csv(rows, "," if suffix == "csv" else "\t"))
        else:
            raise FstlearnError(
                f"Cannot save a tree as {path}. End the name in .svg, .png, .pdf, .tex or .txt,"
                " or in .tsv or .csv for its specifications."
            )

    def __str__(self) -> str:
        return f"{self.to_text()}\n\n{self.to_table()}"

    def __repr__(self) -> str:
        return f"<Hierarchy of {len(self.inventory)} segments by {', '.join(self.features)}>"

    def _repr_html_(self) -> str:
        try:
            picture = inline_svg(self.to_svg())
        except FstlearnError:  # Graphviz is an extra.
            picture = f"<pre>{escape(self.to_text())}</pre>"
        return picture + format_html(self.specification_rows())
