import pickle
from pathlib import Path

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat import Alignments, align, align_all, align_batches
from seqpat.formats import extensions

GLOBINS, LAMBDA = DATA / "globins.fa", DATA / "lambda.fa"


def test_any_rows_are_alignments_again():
    every = align_all(GLOBINS, mode="local")
    close = every["identity"] > 0.4
    for key in (slice(3, 9, 2), slice(0, 0), close, [5, 0, 0]):
        part = pickle.loads(pickle.dumps(every[key]))
        rows = np.arange(len(every))[key]
        assert list(map(str, part)) == [str(every[k]) for k in rows]
        assert part.to_pandas().values.tolist() == every.to_pandas().values[rows].tolist()
    caption, header, first, *rest = repr(every).splitlines()
    assert (caption, header.split()[0], len(rest)) == ("21 local alignments", "a_name", 10)
    assert first.split()[0] == every[0].a.name


def test_an_alignment_is_immutable_and_pickles():
    found = align("GATTACA", "CCGATCACACC", mode="fit")
    assert str(pickle.loads(pickle.dumps(found))) == str(found)
    assert "GATCACA" in found._repr_mimebundle_()["text/html"]
    for name in ("score", "mode", "anything"):
        with pytest.raises(AttributeError):
            setattr(found, name, 0)
    assert not found.runs.flags.writeable


@pytest.mark.parametrize("strand", ["forward", "reverse"])
def test_one_alignment_is_written_as_by_the_command(cli, strand):
    a, b = f"{LAMBDA}:101-190", f"{LAMBDA}:121-400"
    found = align(Path(a), Path(b), preset="water", strand=strand)
    for name in (f"x{ending}" for ending in extensions(Alignments.formats)):
        cli("align", a, b, "--preset", "water", "--strand", strand, "-o", name)
        seqpat.write(found, f"our_{name}")
        assert Path(f"our_{name}").read_text() == Path(name).read_text()


def test_batches_hold_all_the_pairs(monkeypatch):
    monkeypatch.setattr("seqpat.alignment.batches._PAIRS_AT_ONCE", 14)
    batches = list(align_batches(GLOBINS))
    assert list(map(len, batches)) == [11, 7, 3, 0]
    assert [row for batch in batches for row in batch.matches] == list(align_all(GLOBINS).matches)


def test_a_matrix_as_an_array_or_a_changing_file(tmp_path):
    assert align("ACGT", "ACGT", matrix=3 * np.eye(len(seqpat.DNA))).score == 12
    path = tmp_path / "scores"
    for match in (1, 2):
        rows = (f"{x} " + " ".join(str(match * (x == y)) for y in "ACGT") for x in "ACGT")
        path.write_text("\n".join(["  A C G T", *rows]))
        for matrix in (path, str(path)):
            assert align("ACGT", "ACGT", matrix=matrix).score == 4 * match
