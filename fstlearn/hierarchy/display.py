"""A tree as text, LaTeX, a picture or JSON.

As in Chandlee's figures, a node's feature is in bold and those that tie with it are in italics.
"""

from collections.abc import Iterator
from html import escape
from textwrap import wrap
from typing import Any

from fstlearn.base.reports import escape_latex
from fstlearn.drawing.graphviz import render_dot
from fstlearn.hierarchy.node import Node, braced

# A drawn node wraps its segments and its ties at about this many characters.
_LABEL_WIDTH = 32
_FOREST_STYLE = (
    "for tree={align=center, parent anchor=south, child anchor=north, l sep=2em, s sep=1.5em}"
)
_FONT = "Charis SIL,Doulos SIL,DejaVu Sans"


def as_text(root: Node, styled: bool) -> str:
    """Write a line for each node, and report the segments that share a leaf."""
    lines = list(_text_lines(root, styled))
    if root.unseparated:
        lines += ["", f"No feature separates: {', '.join(map(braced, root.unseparated))}"]
    return "\n".join(lines)


def _text_lines(node: Node, styled: bool) -> Iterator[str]:
    yield _text_label(node, styled)
    for position, (value, child) in enumerate(node.children.items(), 1):
        is_last = position == len(node.children)
        first, *rest = _text_lines(child, styled)
        yield f"{'└─' if is_last else '├─'} [{value}{node.feature}] {first}"
        yield from (("   " if is_last else "│  ") + line for line in rest)


def _text_label(node: Node, styled: bool) -> str:
    if node.feature is None:
        return " ".join(node.segments)
    feature, ties = node.feature, ", ".join(node.ties)
    if styled:
        feature, ties = f"\x1b[1m{feature}\x1b[0m", ties and f"\x1b[3m{ties}\x1b[0m"
    return f"{braced(node.segments)}  {feature} ({_grounds(node)}{ties and f'; ties: {ties}'})"


def _grounds(node: Node) -> str:
    return f"{node.gain:.3f} bits" + (f", for {node.secondary}" if node.secondary else "")


def _wrapped(text: str) -> list[str]:
    return wrap(text, _LABEL_WIDTH, break_long_words=False, break_on_hyphens=False)


def as_forest(root: Node) -> str:
    """Write the tree for LaTeX's forest package."""
    return "\n".join(
        [r"\begin{forest}", _FOREST_STYLE, *_forest_lines(root, None), r"\end{forest}"]
    )


def _forest_lines(node: Node, value: str | None) -> Iterator[str]:
    rows = [escape_latex(line) for line in _wrapped(" ".join(node.segments))]
    if node.feature is not None:
        rows.append(rf"\textbf{{{escape_latex(node.feature)}}}")
        rows += [rf"\textit{{{escape_latex(line)}}}" for line in _wrapped(", ".join(node.ties))]
    # The braces keep forest from reading a comma or an equals sign as the start of an option.
    label = "[{" + r" \\ ".join(rows) + "}"
    if value is not None:
        label += f", edge label={{node[midway, fill=white, inner sep=1pt]{{${value}$}}}}"
    if node.feature is None:
        yield label + "]"
        return
    yield label
    for child_value, child in node.children.items():
        yield from ("  " + line for line in _forest_lines(child, child_value))
    yield "]"


def as_picture(root: Node, picture_format: str) -> bytes:
    """Draw the tree with Graphviz."""
    lines = [
        "digraph hierarchy {",
        "graph [ordering=out, nodesep=0.2, ranksep=0.3, pad=0.15];",
        "node [shape=box, style=rounded, color=gray60, width=0.4, height=0.3];",
        f'node [fontname="{_FONT}"];',
        f'edge [arrowhead=none, color=gray40, fontname="{_FONT}"];',
    ]
    for node in root.walk():
        fill = "" if node.feature else ', style="rounded,filled", fillcolor=gray94'
        lines.append(f"n{node.members:x} [label=<{_dot_label(node)}>{fill}];")
        for value, child in node.children.items():
            sign = value.replace("-", "−")
            lines.append(f'n{node.members:x} -> n{child.members:x} [label=" {sign} "];')
    return render_dot("\n".join([*lines, "}"]), picture_format)


def _dot_label(node: Node) -> str:
    rows = [_dot_text(line) for line in _wrapped(" ".join(node.segments))]
    if node.feature is not None:
        rows.append(f"<b>{_dot_text(node.feature)}</b>")
        rows += [f"<i>{_dot_text(line)}</i>" for line in _wrapped(", ".join(node.ties))]
        rows.append(f'<font point-size="10" color="gray35">{_dot_text(_grounds(node))}</font>')
    cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    return f'<table border="0" cellspacing="0" cellpadding="1">{cells}</table>'


def _dot_text(text: str) -> str:
    # Graphviz expands \N and the like even in an HTML label.
    return escape(text, quote=False).replace("\\", "\\\\")


def as_record(node: Node) -> dict[str, Any]:
    """Return a node and all below it as JSON values."""
    if node.feature is None:
        return {"segments": node.segments}
    return {
        "segments": node.segments,
        "feature": node.feature,
        "gain": node.gain,
        "ties": node.ties,
        "secondary": node.secondary,
        "children": {value: as_record(child) for value, child in node.children.items()},
    }
