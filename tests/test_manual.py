"""The manual's `sh` and `python` blocks and the examples do what they say, from a copy of the root.

So do those of the last release. A block that needs more than the repository is fenced as `console`.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import seqpat
from benchmarks.datasets import MissingError, dataset, program

RELEASE = "44a3fa7"
ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
"""A language, the code, and what it prints if a bare block follows."""


def start_afresh():
    """Leave in the current folder only what the manual takes for granted."""
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for folder in ("data", "examples"):
        shutil.copytree(ROOT / folder, folder)
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, name)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def files():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*") if path.is_file()}

    def run(script):
        before, words = files(), ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(words, capture_output=True, text=True)
        assert done.returncode in (0, 141), f"{script}\n{done.stderr}"  # 141: piped into head
        written = [path for path, time in files().items() if before.get(path) != time]
        assert done.stdout or written, script
        assert {tmp_path / name for name in re.findall(r" -o ([^-]\S*)", script)} <= set(written)
        for path in written:
            check_file(path)
        return done.stdout

    return run


def check_file(path):
    assert path.stat().st_size, path
    if path.suffix == ".png":
        with Image.open(path) as picture:
            assert np.ptp(np.asarray(picture.convert("L"))), f"{path} is blank"
    elif path.suffix == ".fa":
        assert len(seqpat.read(path).codes)
    elif path.suffix in (".tsv", ".bed", ".paf"):
        assert len({line.count("\t") for line in path.read_text("utf-8").splitlines()}) == 1, path


def run_python(code, names):
    """An expression whose comment is a literal has that value."""
    for node in ast.parse(code).body:
        if not isinstance(node, ast.Expr):
            exec(ast.unparse(node), names)
            continue
        value = eval(ast.unparse(node), names)
        with suppress(SyntaxError, ValueError):  # prose
            stated = ast.literal_eval(code.split("\n")[node.end_lineno - 1].partition("  # ")[2])
            assert value == stated


def run_page(shell, text):
    start_afresh()
    names = {}
    for language, code, shown in BLOCK.findall(text):
        if language == "python":
            run_python(code, names)
            continue
        lines = re.findall(r"^[^#\n].*", code.replace("\\\n", ""), re.MULTILINE)
        printed = "".join(map(shell, lines)).splitlines()
        assert set(shown.splitlines()) - {"..."} <= set(printed)


def run_example(shell, path, code):
    start_afresh()
    Path("examples", path.name).write_text(code, "utf-8")
    table = dataset("uci/skin.csv.gz") if path.name == "encode_skin.py" else ""
    shell(f"python examples/{path.name} {table}")


def released(path):
    """The file's text in the last release, or nothing if it came later."""

    def git(*words):
        return subprocess.run([program("git"), *words], cwd=ROOT, capture_output=True)

    if git("cat-file", "-e", RELEASE).returncode:
        raise MissingError("needs the repository's history")
    return git("show", f"{RELEASE}:{path.relative_to(ROOT).as_posix()}").stdout.decode()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(shell, page):
    run_page(shell, text := page.read_text("utf-8"))
    for target in re.findall(r"]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    if not set(BLOCK.findall(old := released(page))) <= set(BLOCK.findall(text)):
        run_page(shell, old)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_example(shell, path):
    for code in {path.read_text("utf-8"), released(path)} - {""}:
        run_example(shell, path, code)
