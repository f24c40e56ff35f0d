"""The live viewer in a browser, and in JupyterLab."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest

from benchmarks.datasets import DATA, packaged

browsers = pytest.importorskip("benchmarks.browsers")
Keys, GLOBIN = browsers.Keys, DATA / "beta_globin.embl"


def saved_table(page):
    return pandas.read_csv(io.BytesIO(page.saved("save-tsv")), sep="\t")


def settings(page):
    return page.settled().run("return viewer.scene.settings")


def test_from_two_genomes_down_to_their_letters(browser, replot):
    with browsers.serving(packaged("mg1655"), packaged("dh1")) as address:
        page = browser.open(address)
        assert settings(page).startswith("alignments alone")
        assert (saved_table(page).a_end - saved_table(page).a_start).sum() > 4_500_000
        ends = np.reshape(page.run("return [...viewer.scene.lines.ends]"), (-1, 2, 2))
        x, y = ends[np.ptp(ends[..., 0], axis=1).argmax()].mean(axis=0).astype(int).tolist()
        assert re.search(r"\n(99\.9\d?|100)% identical in \d+,\d+", page.click(x, y))
        assert "||||||||||" in page.text("pair-letters")

        page.go(f"{x - 40_000}-{x + 40_000}", f"{y - 40_000}-{y + 40_000}")
        assert page.text("status") == "Exact dots."
        wide = settings(page)
        assert saved_table(page).equals(replot(page))
        page.go(f"{x}-{x + 39}", f"{y}-{y + 39}")
        assert page.run("return viewer.source.symbolAt(0, arguments[0])", x) in "ACGT"
        assert settings(page).startswith("window 1")
        page.driver.back()
        page.until(lambda: settings(page) == wide)
        region = page.text("region")
        page.driver.refresh()
        assert page.text("region") == region
    page["zoom-out"].click()
    assert "has ended" in page.text("status")


def test_the_filter_is_changed_pinned_and_released(browser, file, cli, replot):
    letters = "".join(cli("convert", f"{GLOBIN}:30001-45000").stdout.splitlines()[1:]).upper()
    path = file(f">gamma\n{letters[:7000].lower()}{letters[7000:]}\n")
    with browsers.serving(path, "-w", 30) as address:
        page = browser.open(address)
        assert settings(page).startswith("window 30,") and page["pin-window"].is_selected()
        page["cut"].send_keys(Keys.END)
        page["zoom-in"].click()
        assert settings(page) == "window 30, stringency 30"
        assert saved_table(page).equals(replot(page))
        page["pin-window"].click()
        assert not settings(page).startswith("window 30,")

        page.type("window", "50")
        page["matrix"].send_keys("N")
        page["mask"].send_keys("l")
        assert re.fullmatch(r"window 50, threshold \d+, NUC.4.4", settings(page))
        runs = saved_table(page)
        assert runs.equals(replot(page)) and runs.a_start.min() == 7001
        page.go("1-3000")
        assert page.text("status") == "No window passes the filter here."
        page.type("window", "20000")
        assert "from 1 to 10,000" in page.text("status")


def test_a_click_on_dots_gives_their_gapped_alignment(browser):
    with browsers.serving(GLOBIN, "--view", "x=30001-45000,y=30001-45000") as address:
        title = browser.open(address).click(35_000, 39_936)
        assert re.search(r"32,9\d\d-36,5\d\d with .*\n90\.\d+% identical in 3,6\d\d columns", title)
        assert "-" in browser.text("pair-letters")


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook in a JupyterLab of its own."""
    sources = [
        f"import seqpat\nviewer = seqpat.view(seqpat.read({str(GLOBIN)!r}))\nviewer",
        "print(viewer.region['start'], viewer.selection['a_start'], viewer.plot.window)",
    ]
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": s}
        for s in sources
    ]
    about = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    book = {"cells": cells, "metadata": about, "nbformat": 4, "nbformat_minor": 4}
    (tmp_path / "view.ipynb").write_text(json.dumps(book))
    folders = {f"JUPYTER_{key}_DIR": str(tmp_path / key) for key in ("CONFIG", "DATA", "RUNTIME")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    words = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *("--port=0", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"),
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    options = {"cwd": tmp_path, "env": os.environ | folders | {"PATH": path}, "text": True}
    with subprocess.Popen(words, stderr=subprocess.PIPE, **options) as server:
        try:
            lines = (re.search(r"(http://127.0.0.1:[1-9]\d*/lab)(\?\S+)", x) for x in server.stderr)
            found = next(filter(None, lines))
            yield f"{found[1]}/tree/view.ipynb{found[2]}"
        finally:
            server.terminate()
            server.communicate()


def test_a_notebook_shows_the_viewer_and_reads_its_region_back(browser, lab):
    page = browsers.Page(browser.driver, browser.downloads, ".seqpat-viewer")
    page.driver.set_window_size(1400, 1100)
    page.driver.get(lab)
    notebook = "window.jupyterapp?.shell.currentWidget"
    page.until(
        lambda: page.run(f"return {notebook}?.sessionContext?.kernelDisplayStatus == 'idle'")
    )
    page.until(lambda: page.run("return !document.getElementById('jupyterlab-splash')"))
    page.run("jupyterapp.commands.execute('notebook:run-cell-and-select-next')")
    page.settled().go("34001-36000", "38901-40900")
    assert "identical" in page.click(35_000, 39_936)
    page.press("+", "a", "d", "d")  # in command mode, the last three would add and delete cells
    first = page.run("return viewer.state.axes.map((axis) => axis.visible[0])")
    assert first[0] > 34_200 and page.run(f"return {notebook}.content.widgets.length") == 2
    page.run(f"({notebook}).content.activeCellIndex = 1")
    page.run("jupyterapp.commands.execute('notebook:run-cell')")
    outputs = f"return {notebook}.content.widgets[1].outputArea.node.textContent"
    printed = page.until(lambda: page.run(outputs).strip())
    assert re.search(rf"\[{first[0]} {first[1]}\] \[329\d\d\] [34]0", printed)
    page.run(f"({notebook}).context.model.dirty = false")
