import errno
import io

import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat.io import writer


def test_htslib_indexes_bgz(tmp_path):
    record = seqpat.sequence(str(seqpat.read(DATA / "lambda.fa")[0]) * 4, name="x")
    seqpat.write(record, path := tmp_path / "x.fa.bgz")
    assert str(seqpat.read(path)[0]) == str(record)
    pysam = pytest.importorskip("pysam")
    with pysam.FastaFile(str(path)) as indexed:
        assert indexed.fetch("x", 150_000, 150_020) == str(record[150_000:150_020])


@pytest.mark.parametrize("ending", ["", ".gz", ".bgz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_full_disk_replaces_neither_output(cli, file, tmp_path, monkeypatch, ending, order):
    """The disk is one byte short for one of the two, which shows only when that is closed."""
    names = [f"a.fa{ending}", "b.fa"][::order]
    words = ["convert", DATA / "globins.fa", "-o", names[0], "-o", names[1]]
    cli(*words)
    room = (tmp_path / f"a.fa{ending}").stat().st_size - 1

    class Disk(io.FileIO):
        def write(self, data):
            if ".a.fa" in str(self.name) and self.tell() + len(data) > room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr(writer, "_NamedFile", type("File", (writer._NamedFile, Disk), {}))
    for name in names:
        file("earlier", name)
    assert cli(*words, code=1).stderr.startswith(f"seqpat: a.fa{ending}: No space left on device;")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        names, "earlier"
    )
