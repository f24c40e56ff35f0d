import inspect
import io
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat.alignment.options import PRESETS
from seqpat.cli.distance import command
from seqpat.distance import MetricOptions
from seqpat.distance.metrics import METRICS
from seqpat.plot import heatmap

GLOBINS = DATA / "globins.fa"


def test_matrix_phylip_and_picture(cli):
    result = cli("distance", GLOBINS, "-o", "d.tsv", "-o", "d.phylip", "-o", "d.svg")
    assert "identity of global alignment" in result.stderr
    globins = seqpat.read(GLOBINS)
    found, expected = pd.read_csv("d.tsv", sep="\t", index_col=0), seqpat.distances(globins)
    assert tuple(found.index) == tuple(found.columns) == globins.names
    np.testing.assert_allclose(found, expected)
    count, *lines = Path("d.phylip").read_text().splitlines()
    assert (int(count), [line[:10].strip() for line in lines]) == (7, list(globins.names))
    np.testing.assert_allclose(np.loadtxt([line[10:] for line in lines]), expected, atol=1e-8)
    assert "HBB_HORSE" in Path("d.svg").read_text()


def test_the_command_and_the_calls_offer_every_metric_and_option():
    flags = {option.name: option for option in command.params}
    assert list(flags["metric"].type.choices) == list(METRICS)
    assert list(flags["preset"].type.choices) == list(filter(None, PRESETS))
    declared = {field.name for field in fields(MetricOptions)}
    assert {key for kind in METRICS.values() for key in kind.takes} < declared < set(flags)
    for call in (seqpat.distances, seqpat.nearest, seqpat.close_pairs):
        assert declared < set(inspect.signature(call).parameters)


def test_a_table_in_a_file_is_compared_as_a_table(cli, file):
    path = file("name,x,y\na,0,1\nb,1,5\nc,4,2\n", "rows.csv")
    found = pd.read_csv(io.StringIO(cli("distance", path).stdout), sep="\t", index_col=0)
    np.testing.assert_allclose(seqpat.distances(Path(path)), found)


def test_lists(cli, file):
    path = file(">x\nGATTACA\n>y\nGATACA\n>z\nCCCCCCC\n")
    edit = "--metric", "edit"
    assert (
        cli("distance", path, "--cutoff", 1, *edit).stdout == "a_name\tb_name\tdistance\nx\ty\t1\n"
    )
    lines = cli("distance", f"{path}:y", path, "--nearest", 2, *edit).stdout.splitlines()
    assert lines == ["a_name\tb_name\tdistance\trank", "y\ty\t0\t1", "y\tx\t1\t2"]
    assert "not a matrix" in cli("distance", path, "--nearest", 1, "-o", "x.png", code=2).stderr
    assert "leave out B" in cli("distance", path, path, "--format", "phylip", code=2).stderr


def test_lines_of_words(cli):
    text = "the cat sat down\nthe dog sat\n"
    result = cli("distance", "-", "--symbols", "words", "--per-line", stdin=text)
    assert result.stdout == "name\t1\t2\n1\t0\t2\n2\t2\t0\n"


def test_odd_names_and_missing_distances(cli, file):
    path = file('>"a(1)\n01??\n>$b$\n??01\n')
    result = cli("distance", path, "-o", "-", "-o", "d.png")
    found = pd.read_csv(io.StringIO(result.stdout), sep="\t", index_col=0)
    assert np.isnan(found.loc['"a(1)', "$b$"])
    assert "no position known in both" in result.stderr
    assert "have none" in cli("distance", path, "-o", "d.phylip", code=1).stderr
    assert not Path("d.phylip").exists()
    twins = file(">a:\nAC\n>a;\nAG\n")
    assert "'a_' repeats" in cli("distance", twins, "--format", "phylip", code=1).stderr


@pytest.mark.parametrize("shape", [(1, 1), (3, 60), (100, 100), (4001, 2)])
def test_heat_map_labels_never_touch(rng, shape):
    names = [[f"a_rather_long_record_name_{k}" for k in range(n)] for n in shape]
    ax = heatmap(rng.random(shape), *names)
    ax.figure.draw_without_rendering()
    for labels in (ax.get_xticklabels(), ax.get_yticklabels()):
        boxes = [label.get_window_extent().padded(-0.5) for label in labels]
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert ax.get_ylim() == (shape[0] + 0.5, 0.5)
