"""The manual's `sh` and `python` blocks and the examples run as written, from a copy of the root.

A block that needs more than this repository is fenced as `console`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.datasets import dataset

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def run(tmp_path, monkeypatch):
    for folder in ("data", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def shell(script):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True
        )
        assert done.returncode in (0, 141), f"{script}\n{done.stderr}"  # 141: piped into head
        return done.stdout

    return shell


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(run, page):
    text, names = page.read_text("utf-8"), {}
    for language, code in BLOCK.findall(text):
        if language == "sh":
            run(code)
        else:
            exec(compile(code, page.name, "exec"), names)
    for target in re.findall(r"]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    "script", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name
)
def test_example(run, script, tmp_path):
    table = dataset("uci/skin.csv.gz") if script.name == "encode_skin.py" else ""
    before = set(tmp_path.iterdir())
    assert run(f"python examples/{script.name} {table}") or set(tmp_path.iterdir()) > before
