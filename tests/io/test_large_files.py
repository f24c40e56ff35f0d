"""A file that is read in pieces, or by its index, gives what it gives in one piece."""

import gzip
import os
import pickle
import random
import re
import subprocess
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from benchmarks.datasets import program
from seqpat.core import SequenceSet
from seqpat.core.circles import rotated
from seqpat.io import faidx, fasta, files, reader
from seqpat.io.selectors import Selector

AMINO_ACIDS = "MKVLEAGTCFPQ"


def letters(kinds, size, seed=0):
    return "".join(random.Random(seed).choices(kinds, k=size))


def fasta_of(records, width=60, end="\n"):
    lines = [[f">{name}", *re.findall(f".{{1,{width}}}", row)] for name, row in records]
    return "".join(line + end for record in lines for line in record).encode()


def outcome(read, *arguments, **options):
    try:
        found = read(*arguments, **options)
    except seqpat.DataError as error:
        return error.problem, error.cure, error.line, error.record, error.position
    fields = ("name", "description", "circular", "offset", "parent_length")
    return found.alphabet, [(str(r), *(getattr(r, key) for key in fields)) for r in found]


def in_one_piece(data, selector):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta, "_PIECE", 1 << 30)
        if selector:
            return outcome(reader._parse_one, files.decode(data), "x", Selector(selector))
        return outcome(reader.parse_sequences, files.decode(data), "x", None)


@pytest.fixture
def small_pieces(monkeypatch):
    for module, name in ((fasta, "_PIECE"), (files, "_BLOCK"), (faidx, "PIECE")):
        monkeypatch.setattr(module, name, 8191)
    monkeypatch.setattr(faidx, "_SMALL", 100)


def index(path):
    subprocess.run([program("samtools"), "faidx", path], check=True, capture_output=True)


def bgzipped(path):
    subprocess.run([program("bgzip"), "-f", path], check=True)
    return path.with_name(f"{path.name}.gz")


MASKED = letters("ACGTacgt", 40_000) + "N" * 30_000 + letters("ACGTacgtRy", 20_001)
GENOME = [
    ("a soft, caf\xe9", MASKED),
    ("c circular=true", letters("ACGU", 30_000)),
    ("gap", "N" * 99),
    ("a:5-9", letters("ACGT", 70)),
]
PROTEOME = [(f"p{k}", letters(AMINO_ACIDS, 400, k)) for k in range(80)]
PROTEOME += [("gap", "N" * 99), ("silk", "MKLEF" * 30 + "GAGAGT" * 10)]
FILES = {
    "genome": GENOME,
    "proteome": PROTEOME,
    "both": PROTEOME + GENOME[:2],
    "twice": [*GENOME, ("c", "ACGT")],
    "slip": [*GENOME, ("z", letters("ACGT", 30_000) + "J")],
    "lone": GENOME[:1],
}
SELECTORS = ["", "a", "a:5-9", "a:39991-70100", "a:50000-50100", "a:90001-90002", "a:0-4", "7-70"]
SELECTORS += ["c:1-30000", "c:1-9", "c:29001-20", "c:29001-30020", "c:5-30005", "c:40000-2"]
SELECTORS += ["gap", "gap:2-9", "silk:151-210", "p70", "p700", "z:1-5"]


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize(("width", "end"), [(60, "\n"), (70, "\r\n"), (10**6, "\n"), (50, " \n")])
def test_pieces_give_what_the_whole_gives(file, small_pieces, kind, width, end):
    path = file(data := fasta_of(FILES[kind], width, end))
    for selector in SELECTORS[:: 1 if end == "\n" else 5]:
        found = outcome(seqpat.read, f"{path}:{selector}" if selector else path)
        assert found == in_one_piece(data, selector), selector


@pytest.mark.parametrize("kind", ["genome", "both", "twice", "lone"])
@pytest.mark.parametrize(("width", "end", "packed"), [(60, "\r\n", False), (10**6, "\n", True)])
def test_an_index_gives_what_the_whole_gives(file, small_pieces, kind, width, end, packed):
    path = file(data := fasta_of(FILES[kind], width, end))
    index(path := bgzipped(path) if packed else path)
    for selector in SELECTORS[1:]:
        assert outcome(seqpat.read, f"{path}:{selector}") == in_one_piece(data, selector), selector
    is_used = faidx.fetch(path, Selector("a:50000-50100"), None) is not None
    assert is_used == (kind != "twice")


@pytest.mark.parametrize("line", ["Mouse", "ACGT>x", "Human data"])
def test_a_late_error_has_its_line(file, small_pieces, line):
    data = b"title\n" + fasta_of(GENOME[:3]) + f"{line}\n".encode()
    with pytest.raises(seqpat.DataError, match=f"line {len(data.splitlines())}:"):
        seqpat.read(f"{file(data)}:a:1-5")


@pytest.mark.parametrize("packed", [False, True])
def test_a_wrong_index_is_not_believed(file, small_pieces, packed):
    records = [("a", MASKED), ("b", MASKED[::-1])]
    saved = (lambda data: bgzipped(file(data))) if packed else file
    others = [
        fasta_of(records, 61),
        fasta_of(records[::-1]),
        fasta_of([("a", MASKED[60:]), ("b", MASKED + MASKED[:60])]),
        fasta_of([("a", MASKED.lower()), ("b", MASKED)]),
        fasta_of(records[:1]),
        fasta_of(records),
    ]
    indexes = []
    for data in others:
        index(path := saved(data))
        indexes += [(p, p.read_bytes()) for p in path.parent.glob("*i")]
    right = dict(indexes)
    indexes += [(p, data[:k]) for p, data in right.items() for k in range(len(data))]
    indexes += [(p, re.sub(rb"\t60\t61", b"\t120\t122", data)) for p, data in right.items()]
    for where, data in indexes:
        where.write_bytes(data)
        found = faidx.fetch(path, Selector("b:60001-60200"), None)
        assert found is None or str(found[0]) == MASKED[::-1][60000:60200]
        where.write_bytes(right[where])
    assert faidx.fetch(path, Selector("b:1-9"), None) is not None
    os.utime(where, (0, 0))
    assert faidx.fetch(path, Selector("b:1-9"), None) is None


def peak_of(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("line_end", "pack"), [(b"\n", bytes), (b"", gzip.compress)])
def test_memory(file, line_end, pack):
    size, spare = 30_000_000, 6_000_000
    path = file(pack(b">x\n" + (b"ACGTNacgtn" * 6 + line_end) * (size // 60)))
    assert peak_of(lambda: seqpat.read(f"{path}:x:20000001-20100000")) < 2 * spare
    assert peak_of(lambda: seqpat.info(path)) < 1.2 * size + spare
    assert [p.name for p in path.parent.iterdir()] == [path.name]


def test_methods_with_32_bit_positions_refuse(file, monkeypatch):
    monkeypatch.setattr("seqpat.io.inputs._MOST_SYMBOLS", 7)
    path = file(">x\nACGTACGT\n")
    assert seqpat.info(path)["length"].tolist() == [8]
    for call in (seqpat.dotplot, seqpat.cluster):
        with pytest.raises(seqpat.LimitError, match="has 8 symbols"):
            call(path)


@given(st.lists(st.text("ACGTacgtUuNnXx?.-", max_size=30), min_size=1, max_size=5), st.data())
def test_letters_stay_as_written(rows, data):
    def texts(found):
        return list(map(str, pickle.loads(pickle.dumps(found))))

    found = seqpat.sequences(rows, alphabet="dna")
    assert texts(found) == texts(SequenceSet.of(found)) == rows
    assert texts(found[::-1]) == rows[::-1]
    assert texts(found.without_gaps()) == [re.sub("[.-]", "", row) for row in rows]
    assert found.definite_lengths.tolist() == [len(re.findall("(?i)[ACGTU]", r)) for r in rows]
    starts = np.array([len(row) // 3 for row in rows])
    assert texts(rotated(found, starts)) == [r[len(r) // 3 :] + r[: len(r) // 3] for r in rows]
    a, b = (data.draw(st.integers(-9, 30)) for _ in "ab")
    assert str(found[-1][a:][:b]) == rows[-1][a:][:b]


def test_long_records_stay_as_written():
    rows = [letters("ACGTacgtu", 300_001), "ACGT" * 70_000 + "N", letters("ACGTx", 300_003)]
    found = seqpat.sequences(rows, alphabet="dna")
    assert list(map(str, found.select([2, 1, 0]))) == rows[::-1]
    assert found.definite_lengths.tolist() == [len(re.sub("[Nx]", "", row)) for row in rows]
    assert "".join(fasta.format_fasta(found)).count("\n") == sum(len(r) // 60 + 2 for r in rows)
