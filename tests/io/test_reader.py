import bz2
import gzip
import json
import lzma
import os
import re
import tomllib
from pathlib import Path

import pytest
from Bio import SeqIO, bgzf
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from benchmarks.datasets import DATA, dataset, packaged
from seqpat.io import fasta, files, read_batches

FORMS = Path(__file__).parent / "forms"
EXPECTED = json.loads((FORMS / "expected.json").read_text())
GENBANK = (FORMS / "genbank_named.fa").read_text()


def records(path, **options):
    return [(record.name, str(record)) for record in seqpat.read(path, **options)]


@pytest.mark.parametrize("name", EXPECTED)
def test_files_as_people_save_them(name):
    expected = EXPECTED[name]
    if expected == "refuse" or name in ("empty_file.fa", "c.zip", "cat_no_newline.fa"):
        with pytest.raises(seqpat.DataError, match=f"{name}.*(cut short|RTF|empty|zip|cat)"):
            seqpat.read(FORMS / name)
        return
    found = records(FORMS / name)
    expected = expected["either"] if isinstance(expected, dict) else expected
    assert [text.upper() for _, text in found] == [text.upper() for _, text in expected]
    assert all(want in (None, got) for (got, _), (want, _) in zip(found, expected, strict=True))


@pytest.mark.dataset
@pytest.mark.parametrize(("kind", "reader"), [("FASTA", "fasta-pearson"), ("FASTQ", "fastq")])
def test_valid_specimens_equal_biopython(kind, reader):
    folder = dataset(f"format_specimens/{kind}")
    for specimen in tomllib.loads((folder / "index.toml").read_text())["valid"]:
        path = folder / specimen["filename"]
        with path.open() as file:
            if kind == "FASTQ":
                theirs = [row[1] for row in SeqIO.QualityIO.FastqGeneralIterator(file)]
            else:
                theirs = [str(record.seq) for record in SeqIO.parse(file, reader)]
        assert [text for _, text in records(path)] == theirs, path.name


@pytest.mark.dataset
def test_invalid_fastq_specimens_are_refused():
    folder = dataset("format_specimens/FASTQ")
    for specimen in tomllib.loads((folder / "index.toml").read_text())["invalid"]:
        with pytest.raises(seqpat.DataError):
            seqpat.read(folder / specimen["filename"])


@pytest.mark.parametrize(
    ("key", "form"), [("human_embl", "embl"), ("human_genbank", "genbank"), ("swissprot", "swiss")]
)
@pytest.mark.filterwarnings("ignore")
def test_flat_files_equal_biopython(key, form):
    theirs = [(record.name, str(record.seq)) for record in SeqIO.parse(packaged(key), form)]
    assert records(packaged(key)) == theirs


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: "My plasmid\n\n" + text.replace("\n", "\r\n"),
        lambda text: re.sub(r"s1 +75", "s1 75", text),
        lambda text: text.rstrip(),
    ],
)
def test_genbank_as_saved(file, change):
    found = seqpat.read(file(change(GENBANK)))[0]
    assert (found.name, len(found), found.circular) == ("s1", 75, True)


def test_a_long_name_fused_to_the_length(file):
    fused = re.sub(r"s1 +75", "NODE_1_length_75_cov_12.34567875", GENBANK)
    assert seqpat.read(file(fused)).names == ("NODE_1_length_75_cov_12.345678",)


def test_entries_joined_without_a_line_end(file):
    assert len(seqpat.read(file(GENBANK.rstrip() + GENBANK))) == 2


@pytest.mark.parametrize("kept", range(3, len(GENBANK) - 2, 17))
def test_genbank_cut_short(file, kept):
    with pytest.raises(seqpat.DataError, match="cut short"):
        seqpat.read(file(GENBANK + GENBANK[:kept]))


def test_genbank_that_lost_a_line(file):
    with pytest.raises(seqpat.DataError, match="states 75 letters and holds 60"):
        seqpat.read(file(re.sub(r" +61 .*\n", "", GENBANK)))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, bytes])
def test_content_decides_and_not_the_extension(file, compress):
    assert records(file(compress(b">x\nACGT\n"), "x.fa.gz")) == [("x", "ACGT")]


@pytest.mark.parametrize("name", ["c.fa.gz", "c.fa.bz2", "c.fa.zst", "c_bgzip.fa.gz"])
def test_compressed_data_cut_anywhere(file, name):
    data = (FORMS / name).read_bytes()
    for kept in range(6, len(data)):
        with pytest.raises(seqpat.DataError, match="cut short"):
            seqpat.read(file(data[:kept]))


def test_bgzip_of_many_blocks(tmp_path):
    with bgzf.BgzfWriter(tmp_path / "x") as writer:
        writer.write(">x\n" + "ACGT" * 100_000)
    assert len(seqpat.read(tmp_path / "x")[0]) == 400_000


def test_a_decompression_bomb_is_refused(file, monkeypatch):
    monkeypatch.setattr("seqpat.compute.machine.memory_limit", lambda: 100_000)
    for text in (b"A" * 10**6, b">x\n" + b"A" * 10**6, b">x\n" + b"MKVLE" * 10**6):
        with pytest.raises(seqpat.LimitError):
            seqpat.read(file(gzip.compress(text)))


@pytest.mark.parametrize(
    ("letters", "alphabet"),
    [
        ("N" * 12_000 + "ACGT" * 5, "dna"),
        ("AACCGGAACC", "dna"),
        pytest.param("acGT" * 20_000 + "MKVLE" * 20_000, "protein", id="late protein"),
        ("." * 500 + "ACGU", "dna"),
        ("AAACTYAAAKGAATTGRCGG", "dna"),
        ("MKV", "protein"),
        ("XXXX", "protein"),
        ("GAGAGSGAGAGSGAGAGY" * 5 + "MRVKTFVILCCALQYVAYTNANINDFDEDYFG", "protein"),
        ("0110", "bits"),
        ("0123456", "chars"),
    ],
)
def test_the_alphabet_follows_all_of_the_letters(file, letters, alphabet):
    assert seqpat.read(file(f">x\n{letters}\n")).alphabet.name == alphabet


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nACGT\n>b\n" + "ACGT" * 20 + "J\n", "record 'b', position 81: 'J' is not DNA; pass"),
        (">a\nACG7T\n", "position 4: '7' is not in the dna"),
        (">a\nACGéT\n", "position 4: 'é' is not in the dna"),
        ("ACGTACGTACGT\n>b\nACGT\n", "line 1: letters stand above the first header"),
        (">p\nMKVLAAGIW\nRest of the list\n", "line 3: 'Rest of the list' is not sequence"),
        ("Human\nACGTACGTACGTACGT\n", "line 1: 'Human' is not sequence"),
        (">a\nMVHLTPEEKSAVTALWGKVN\n\nMouse\n>b\nMVHLT\n", "line 4: 'Mouse'"),
        (">a\nACGTACGT\nHuman data\n>b\nACGT\n", "line 3: 'Human data'"),
        (">a\nACGTACGT\nExon 2\nACGT\n", "line 3: 'Exon'"),
        (">HBB\nHemoglobin\nMVHLTPEEK*\n", "line 2: 'Hemoglobin'"),
        ("MVHLTPEEKSAVTALWGKVN\n>b\nMVHLT\n", "line 1: letters stand above"),
        (">a\tACGTACGTACGT\n>b,ACGTACGTACGT\n", "its letters are in its header"),
        (GENBANK + ">x\nACGT\n", "'>' is outside any entry"),
        (GENBANK + " " + GENBANK + GENBANK, "'LOCUS' is outside any entry"),
        ("It was the best of times\n", "`symbols='prose'`"),
        ("open\nread\nclose\n", "`symbols`"),
        ("My sequence\n" + "ACGT" * 50, "line 1: 'My sequence' is not sequence"),
        ("<!DOCTYPE html>\n<html>\n>x\nACGT", "web page"),
        (b"\x89\0\0\0\x90", "not text"),
    ],
)
def test_what_is_unclear_is_refused(file, text, message):
    with pytest.raises(seqpat.DataError, match=re.escape(message)):
        seqpat.read(file(text))


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("@r1\nACGT \n+\nIIII\n@r2\nGGCC\n+\nIIII\n", ["ACGT", "GGCC"]),
        (" @r1\nACGT\n+\nIIII\n@r2\nGGCC\n+\nIIII\n", ["ACGT", "GGCC"]),
        (">p\nmkvla agiwl plefq rstvw mk\n", ["mkvlaagiwlplefqrstvwmk"]),
        (f">p\n{'MKVLE' * 12}\nMouse\n", ["MKVLE" * 12 + "Mouse"]),
        ("-" * 40 + "\n>a\u2028ACGT\u2028>b\u2028GG", ["ACGT", "GG"]),
    ],
)
def test_no_letter_is_lost(file, text, letters):
    assert [found for _, found in records(file(text))] == letters


def test_selectors(file):
    path = file(">a:1-2 first\nACGTACGTAC\n>b\nGGGCCC\n>d\nA\n>d\nC\n")
    assert records(f"{path}:a:1-2") == [("a:1-2", "ACGTACGTAC")]
    region = seqpat.read(f"{path}:b:3-5")[0]
    assert (str(region), region.offset, region.parent_length) == ("GCC", 2, 6)
    assert records(file(">x\nTT\n", "input.fa:b")) == [("x", "TT")]
    for selector, message in (("d", "2 records"), ("c", "no record"), ("a:1-2:5-11", "1-10")):
        with pytest.raises(seqpat.DataError, match=message):
            seqpat.read(f"{path}:{selector}")


def test_features_come_along():
    features = seqpat.read(DATA / "beta_globin.embl").features
    hbb = features[(features["type"] == "CDS") & (features["label"] == "HBB")]
    assert (hbb["start"][0], hbb["end"][0], hbb["strand"][0]) == (62186, 62278, "+")


@given(
    st.lists(st.text("ACGTacgtN", max_size=90), min_size=1, max_size=6),
    st.integers(1, 70),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n"]),
    st.integers(1, 50),
)
def test_layout_changes_nothing(rows, width, line_end, piece):
    lines = [
        line
        for k, row in enumerate(rows)
        for line in (f">r{k} a > b", *re.findall(f".{{1,{width}}}", row))
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta, "_PIECE", piece)
        found = fasta.parse_fasta(files.decode(line_end.join(lines).encode()), None)
    assert [(r.name, r.description, str(r)) for r in found] == [
        (f"r{k}", "a > b", row) for k, row in enumerate(rows)
    ]


def test_batches_hold_whole_records(monkeypatch):
    whole = records(DATA / "globins.fa")
    monkeypatch.setattr(files, "_BLOCK", 200)
    monkeypatch.setattr("seqpat.io.reader._BATCH", 100)
    batches = list(read_batches(DATA / "globins.fa", alphabet="protein"))
    assert len(batches) > 3
    assert [(r.name, str(r)) for batch in batches for r in batch] == whole


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30))
def test_unicode_is_read_as_it_was_written(text):
    expected = re.sub("\r\n?|[\u2028\u2029]", "\n", f">{text}").replace("\ufeff", "")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert files.decode(f">{text}".encode(encoding)) == expected


@pytest.mark.parametrize("first", ["\x1b", "\xe9", "\u20ac", "\u540d", "\t"])
def test_utf8_whatever_it_begins_with(first):
    assert files.decode(f"{first}\xe9\n".encode()) == f"{first}\xe9\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file(encoding):
    assert files.decode(b"ACGT\n" * 2_500_000 + ">caf\xe9".encode(encoding))[-5:] == ">caf\xe9"


@pytest.mark.parametrize("missing", [0, 28])
def test_bgzip_through_a_pipe(monkeypatch, missing):
    data, (out, into) = (FORMS / "c_bgzip.fa.gz").read_bytes(), os.pipe()
    os.write(into, data[: len(data) - missing])
    os.close(into)
    with os.fdopen(out) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        if missing:
            with pytest.raises(seqpat.DataError, match="no end marker"):
                seqpat.read("-")
        else:
            assert records("-") == records(FORMS / "c_bgzip.fa.gz")


def test_a_stated_alphabet_keeps_the_signs_of_comments(file):
    assert records(file('>x alphabet=#,"\n#,"\n"#,\n')) == [("x", '#,""#,')]


@pytest.mark.parametrize("span", ["8-3", "8-13", "ring:8..3"])
def test_a_region_across_the_origin_is_a_record_of_its_own(file, span):
    path = file(">ring circular=true\nACGTTGCAtc\n")
    (part,) = seqpat.read(f"{path}:{span}")
    assert (str(part), part.offset, part.circular) == ("AtcACG", 0, False)
    assert part.name.startswith("ring:8-")


@pytest.mark.parametrize(
    ("tag", "span"), [("", "8-3"), ("(circular)", "8-18"), ("(circular)", "11-2")]
)
def test_a_region_goes_round_only_a_circle_and_once(file, tag, span):
    path = file(f">ring {tag}\nACGTTGCATC\n")
    with pytest.raises(seqpat.DataError, match="no region"):
        seqpat.read(f"{path}:{span}")


def test_features_move_with_a_region_across_the_origin(file):
    table = "FEATURES             Location/Qualifiers\n" + "".join(
        f"     gene            {place}\n" for place in ("3..20", "30..40", "60..72")
    )
    entry = re.sub(r"(?s)(FEATURES.*)?(?=ORIGIN)", table, GENBANK, count=1)
    features = seqpat.read(f"{file(entry)}:71-10").features
    assert [(row["name"], row["start"], row["end"]) for row in features] == [
        ("s1:71-10", 7, 15),
        ("s1:71-10", 0, 2),
    ]
