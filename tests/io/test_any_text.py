"""Whatever a file holds, a reader returns a value or raises one of seqpat's own errors."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat.io.features import read_features
from seqpat.io.labels import read_labels
from seqpat.io.matrices import matrix_scoring
from seqpat.io.patterns import read_patterns

FORMS = Path(__file__).parent / "forms"
MODEL = Path(seqpat.__file__).parent / "hmm/models/cpg.json"

READERS = {
    "sequences": (
        seqpat.read,
        [
            *((FORMS / name).read_text() for name in ("plain.fa", "plain.fq", "genbank_named.fa")),
            ">x alphabet=words circular=true\na%20b % c\n>y\nd\n",
            "ID   X; SV 1; linear; DNA; STD; HUM; 4 BP.\nFT   CDS             1..3\n"
            "SQ   \n     acgt 4\n//\n",
        ],
    ),
    "column": (lambda path: seqpat.read(path, column="b", group_by="a"), ['a,b\n1,"x"\n2,y\n']),
    "regions": (
        seqpat.read_regions,
        [
            "c\t1\t5\tx\t0\t+\n",
            "c\t1\t5\t0.5\n",
            "c\t.\tgene\t1\t5\t.\t+\t.\tID=a\n",
            "name,start,end\nc,1,5\n",
        ],
    ),
    "matches": (
        seqpat.read_matches,
        [
            "q\t9\t0\t5\t+\tt\t9\t0\t5\t5\t5\t60\n",
            "q\ts\t95.0\t20\t1\t0\t1\t20\t50\t31\t1e-5\t36.2\n",
        ],
    ),
    "matrix": (lambda path: matrix_scoring(path, seqpat.BITS), ["  0 1\n0 1 -1\n1 -1 1\n"]),
    "labels": (read_labels, ["name\tlabel\nx\ty\n", "x,y\n"]),
    "features": (read_features, ["name,x,y\na,1,2.5\nb,3,4\n"]),
    "patterns": (
        read_patterns,
        [
            ">m\nA [ 1 2 ]\nC [ 0 2 ]\nG [ 3 0 ]\nT [ 0 0 ]\n",
            "MEME version 4\nALPHABET= ACGT\nMOTIF m\n"
            "letter-probability matrix: w= 1 nsites= 4\n.25 .25 .25 .25\n",
            "name\tpattern\nx\tGAATTC\n",
        ],
    ),
    "model": (lambda path: seqpat.HMM.load(path), [json.dumps(json.loads(MODEL.read_text()))]),
}

PIECES = st.text(max_size=3) | st.sampled_from(
    [*'\n\t ,;">@+-.0%=[]{}', "9" * 30, "nan", "1e999", "null"]
)


@pytest.mark.parametrize("kind", READERS)
@given(data=st.data())
def test_damaged_files(tmp_path, kind, data):
    reader, samples = READERS[kind]
    text = data.draw(st.sampled_from(samples))
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + data.draw(PIECES) + text[start + data.draw(st.integers(0, 6)) :]
    (tmp_path / "file").write_text(text, "utf-8")
    with suppress(seqpat.SeqpatError):
        assert reader(tmp_path / "file") is not None


@pytest.mark.parametrize("kind", READERS)
def test_the_undamaged_samples_are_read(file, kind):
    reader, samples = READERS[kind]
    assert all(reader(file(text)) is not None for text in samples)
