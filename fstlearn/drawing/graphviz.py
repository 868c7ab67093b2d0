"""The one call to Graphviz, behind every picture of a machine, a tree or a ranking."""

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import reporting_os_errors

FORMATS = ("svg", "png", "pdf", "dot")

_PNG_DOTS_PER_INCH = 144


def quote_dot(text: str) -> str:
    """Return a DOT string that shows `text` as it is, with its line breaks."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"}
    # Graphviz frees memory that it never set for an empty line, and can crash the process.
    text = text and "\n".join(line or " " for line in text.split("\n"))
    # Control characters would make the SVG invalid.
    shown = (escapes.get(c, c if c.isprintable() else f"U+{ord(c):04X}") for c in text)
    return f'"{"".join(shown)}"'


def render_dot(dot: str, format: str) -> bytes:
    """Lay out a graph, and return it as "svg", "png" or "pdf". "dot" returns the text itself."""
    if format not in FORMATS:
        raise FstlearnError(f"Cannot draw a picture as {format!r}. Use svg, png, pdf or dot.")
    if format == "dot":
        return dot.encode()
    try:
        import pygraphviz
    except ImportError as error:
        raise FstlearnError(
            'Pictures need Graphviz. In your clone of fstlearn, run: pip install ".[draw]"'
        ) from error
    with reporting_os_errors("write", "the temporary file that Graphviz reads"):
        graph = pygraphviz.AGraph(string=dot)
    if format == "png":
        graph.graph_attr["dpi"] = _PNG_DOTS_PER_INCH
    return bytes(graph.draw(format=format, prog="dot"))
