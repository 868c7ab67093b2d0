"""Imports point one way: a part uses only those listed before it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "fstlearn"
LAYERS = [
    "base",
    "segments",
    "machines",
    "rules",
    "drawing",
    "grammar",
    "checks",
    "hierarchy",
    "induction",
    "learners",
    "lexicon",
    "ot",
    "maxent",
    "bench",
    "__init__",
    "cli",
    "__main__",
]
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports(module):
    """Yield the modules that one imports anywhere: in a function, or only for types, too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)
        elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def layer(module):
    return LAYERS.index([*module.split("."), "__init__"][1])


def test_imports_point_one_way():
    assert [(m, other) for m in MODULES for other in imports(m) if layer(other) > layer(m)] == []


def test_no_files_import_each_other_in_a_circle():
    graph = {module: set(imports(module)) - {module} for module in MODULES}
    assert set(MODULES) == set(TopologicalSorter(graph).static_order())
