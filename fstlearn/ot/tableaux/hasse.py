"""The Hasse diagram of the necessary rankings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fstlearn.base.files import PathLike, write_atomically
from fstlearn.drawing.graphviz import quote_dot, render_dot
from fstlearn.ot.tableaux.conditions import RankingCondition


@dataclass(frozen=True, repr=False)
class HasseDiagram:
    """Solid `edges` (higher, lower), none implied by the others, and dashed `disjunctions`."""

    constraints: tuple[str, ...]
    edges: tuple[tuple[str, str], ...]
    disjunctions: tuple[RankingCondition, ...]

    @staticmethod
    def of(
        constraints: Sequence[str],
        necessary: Sequence[tuple[str, str]],
        conditions: Iterable[RankingCondition],
    ) -> "HasseDiagram":
        """Reduce a transitive relation to its immediate dominations."""
        pairs = set(necessary)
        edges = tuple(
            (higher, lower)
            for higher, lower in necessary
            if not any((higher, name) in pairs and (name, lower) in pairs for name in constraints)
        )
        disjunctions = tuple(condition for condition in conditions if len(condition.higher) > 1)
        return HasseDiagram(tuple(constraints), edges, disjunctions)

    def to_dot(self) -> str:
        """Return the diagram in Graphviz's DOT language."""
        node = {name: f"c{index}" for index, name in enumerate(self.constraints)}
        lines = ["node [shape=plaintext]", "edge [arrowhead=none]"]
        lines += [f"{node[name]} [label={quote_dot(name)}]" for name in self.constraints]
        lines += [f"{node[higher]} -> {node[lower]}" for higher, lower in self.edges]
        for index, condition in enumerate(self.disjunctions):
            lines.append(f'or{index} [label="or", fontsize=10, width=0, height=0]')
            lines += [f"{node[name]} -> or{index} [style=dashed]" for name in condition.higher]
            lines += [f"or{index} -> {node[name]} [style=dashed]" for name in condition.lower]
        return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"

    def render(self, format: str = "svg") -> bytes:
        """Return the picture as svg, png, pdf or dot."""
        return render_dot(self.to_dot(), format)

    def save(self, path: PathLike) -> None:
        """Write the picture in the format that the file's name ends in."""
        write_atomically(path, self.render(Path(path).suffix[1:].lower()))

    def __repr__(self) -> str:
        lines = [f"{higher} >> {lower}" for higher, lower in self.edges]
        return "\n".join([*lines, *map(str, self.disjunctions)]) or "no necessary rankings"

    def _repr_svg_(self) -> str:
        return self.render("svg").decode()
