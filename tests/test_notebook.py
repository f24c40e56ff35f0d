"""In a real kernel, with no magic and no import of pyplot, each figure shows exactly once."""

import base64
import io
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

ROOT = Path(__file__).parent.parent
CELLS = {
    "import seqpat; result = seqpat.dotplot('GATTACACCGTAGGCT' * 9)": [],
    "seqpat.plot.dotplot(result)": ["image/png"],
    "ax = seqpat.plot.logo([seqpat.Motif([[9, 0, 1, 0], [0, 5, 5, 0]])] * 2)": ["image/png"],
    "result": ["image/png"],
    "result.matches": ["text/html"],
    "seqpat.write(result, 'x.png')": [],
    "seqpat.plot.save(seqpat.plot.draw(result), 'x.svg')": ["image/png"],
    "import matplotlib.pyplot as plt; seqpat.plot.draw(result); plt.show()": ["image/png"],
    "seqpat.plot.draw(result, ax=plt.subplots()[1])": ["image/png"],
}


def test_each_figure_shows_once(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    nbclient.execute(book, cwd=tmp_path, timeout=300)
    for cell, expected in zip(book.cells, CELLS.values(), strict=True):
        shown = [output.data for output in cell.outputs if "data" in output]
        kinds = [kind for data in shown for kind in data if kind != "text/plain"]
        assert kinds == expected, cell.source
        for number, data in enumerate(data for data in shown if "image/png" in data):
            png = base64.b64decode(data["image/png"])
            (tmp_path / f"cell{cell.execution_count}_{number}.png").write_bytes(png)
            red, _, blue = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int).T
            assert (blue > red + 30).any(), cell.source
