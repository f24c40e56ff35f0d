"""No files import each other in a circle, not even inside a function or for a type."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import seqpat

ROOT = Path(seqpat.__file__).parent.parent
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "seqpat").rglob("*.py")
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in names)


def test_no_circles_among_files():
    graph = {name: set(imports_of(path)) & set(FILES) for name, path in FILES.items()}
    assert set(TopologicalSorter(graph).static_order()) == set(FILES)  # or it names a circle
