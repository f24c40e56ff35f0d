"""Mixtures, lists, tables, topology, features and the rarer formats."""

import gzip
import io
import struct
import tarfile

import numpy as np
import openpyxl
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from xopen import xopen

import seqpat
from seqpat import DNA, PROTEIN, DataError
from seqpat.io import as_records, read_batches
from seqpat.io.labels import labels_of


def drawn(letters, length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list(letters), length))


GENE, OTHER, PEPTIDE = drawn("ACGT", 70), drawn("ACGT", 70, 1), drawn("ACDEFGHIKLMNPQRSTVWY", 130)


def held(path, **options):
    return {record.name: str(record) for record in seqpat.read(path, **options)}


def wrapped(letters, width):
    return "".join(letters[k : k + width] + "\n" for k in range(0, len(letters), width))


def genbank(locus="p 70 bp DNA circular", table="", letters=GENE, title="FEATURES  Location"):
    return f"LOCUS       {locus}\nDEFINITION  A test.\n{title}\n{table}ORIGIN\n  1 {letters}\n//\n"


@pytest.mark.parametrize("gene", [GENE[:35], GENE.lower(), GENE * 100, GENE.replace("T", "U")])
@pytest.mark.parametrize("form", [">p\n{p}\n>g\n{g}\n", ">g\n{g} \n>p\n{p}\n", "g\t{g}\np\t{p}\n"])
def test_dna_beside_protein(file, form, gene):
    path = file(form.format(p=PEPTIDE, g=gene))
    with pytest.raises(DataError, match="record 'g' is DNA and record 'p' is protein"):
        seqpat.read(path)
    picked = [seqpat.read(f"{path}:{name}") for name in ("g", "g:2-5", "p", "p:1-1")]
    assert [one.alphabet for one in picked] == [DNA, DNA, PROTEIN, PROTEIN]
    assert str(picked[0][0]) == gene
    seqpat.write(seqpat.read(path, alphabet="protein"), copy := path.with_name("copy.fa"))
    assert seqpat.read(copy).alphabet == seqpat.read(f"{copy}:g").alphabet == PROTEIN


def test_entries_of_both_kinds(file):
    path = file(genbank("g 70 bp DNA") + genbank("p 130 aa", letters=PEPTIDE))
    with pytest.raises(DataError, match="'g' is DNA and record 'p' is protein"):
        seqpat.read(path)
    assert seqpat.read(f"{path}:g").alphabet == DNA


@pytest.mark.parametrize("peptide", ["GATTACA", "GAGGAGAGG" * 20, "TTTTATTG" * 9, "N" * 60])
def test_peptides_of_dnas_letters(file, peptide):
    path = file(f">p\n{PEPTIDE}\n>q\n{peptide}\n")
    assert seqpat.read(path).alphabet == seqpat.read(f"{path}:q").alphabet == PROTEIN


@pytest.mark.parametrize(
    "lines",
    [
        [PEPTIDE[:21], PEPTIDE[:23], PEPTIDE[:21]],
        [PEPTIDE[:21], PEPTIDE[:21], PEPTIDE[:20]],
        ["SIINFEKL", "GILGFVFTL"],
        [GENE[:20], OTHER[:20]],
        [GENE[:60], OTHER[:60]],
        [PEPTIDE[:100], PEPTIDE[:80]],
        [(GENE * 3)[:150]] * 5 + [OTHER],
        ["0110", "1100"],
    ],
)
@pytest.mark.parametrize("heading", ["", "Sequence\n"])
def test_a_sequence_a_line_is_never_joined(file, lines, heading):
    path = file(heading + "\n".join(lines))
    with pytest.raises(DataError, match="`per_line`"):
        seqpat.read(path)
    assert list(held(path, per_line=True).values()) == lines


@pytest.mark.parametrize(
    "text",
    [
        wrapped(PEPTIDE, 60),
        wrapped(PEPTIDE, 33),
        wrapped(PEPTIDE, 60) + "END\n",
        f"1 {PEPTIDE[:65]}\n66 {PEPTIDE[65:]}\n",
        f"{PEPTIDE[:30]}\t30\n{PEPTIDE[30:]}\t130\n",
    ],
)
def test_lines_of_one_sequence(file, text):
    assert held(file(text)) == {"input": PEPTIDE}


def test_a_genome_on_one_line_is_a_record(file):
    assert as_records(file(GENE * 3000)).lengths.tolist() == [210_000]


@pytest.mark.parametrize(
    ("text", "names", "about"),
    [
        ("name,sequence\nx,{}\ny,{}\n", "xy", ""),
        ("My primers;;\n\nSequence ID;Sequence (5'-3');size\nx;{};9\n;;\ny;{};1\n", "xy", "size=9"),
        (',seq,kind of\nx,"{}",a b\ny,{},c\n', "xy", "kind_of=a_b"),
        ("id\tdna\tdescription\n7\t{}\tan exon\n8\t{}\t\n", "78", "an exon"),
        ("label,sequence\na,{}\na,{}\n", "23", "label=a"),
        ("x\t{}\t\ny\t{}\t\n", "xy", ""),
        ("Counts\t\n\n{}\t120\n{}\t33\nTotal\t153\n", "34", "120"),
        ("NAME,SEQUENCE,SIZE\nx,{},3\ny,{},4\nTotal,,7\n", "xy", "size=3"),
        ("x {}\ny {}\n", "xy", ""),
        ("{}\t120\n{}\t33\n", "12", "120"),
        ("    120 {}\n     33 {}\n", "12", "120"),
    ],
)
def test_a_table_of_sequences(file, text, names, about):
    path = file(text.format(GENE, OTHER))
    for found in (seqpat.read(path), as_records(path), *read_batches(path)):
        assert (found.names, found.descriptions[0]) == (tuple(names), about)
        assert list(map(str, found)) == [GENE, OTHER]


def test_cells_without_a_sequence_and_labels_beside_them(file):
    found = seqpat.read(file(f"name,sequence,Family\nx,{GENE},u\ny,NA,v\nz,{OTHER},u\n"))
    assert found.lengths.tolist() == [70, 0, 70]
    assert labels_of(found, column="Family").tolist() == ["u", "v", "u"]


def test_a_workbook_of_sequences(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "Peptide"], ["x", "SIINFEKL"], ["y", "GILGFVFTL"]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert held(path) == held(f"{path}:Sheet") == {"x": "SIINFEKL", "y": "GILGFVFTL"}
    assert held(f"{path}:Sheet:y") == {"y": "GILGFVFTL"}
    assert [batch.names for batch in read_batches(f"{path}:Sheet")] == [("x", "y")]


@pytest.mark.parametrize(
    "text", ["name,seq,x\na,1,2\nb,2,5\n", "protein,x\nACTB,2\nGAPDH,5\n", f"name,x\n{GENE},2\n"]
)
def test_tables_that_stay_features(file, text):
    assert isinstance(as_records(file(text)), seqpat.Features)


@pytest.mark.parametrize(
    "closing", ["END", "end", "\nEND", "THE END", "End of file", "STOP", "EOF"]
)
@pytest.mark.parametrize("body", [PEPTIDE + "\n", wrapped(PEPTIDE, 60), GENE[:60] + "\n", "ACGT\n"])
def test_a_closing_line_is_no_letters(file, caplog, body, closing):
    letters = body.replace("\n", "")
    assert held(file(f">a\n{body}{closing}\n>b\n{body}")) == {"a": letters, "b": letters}
    assert "is not read as letters" in caplog.text


@pytest.mark.parametrize("length", [0, 60, 120])
def test_a_protein_may_end_so(file, length):
    letters = PEPTIDE[:length] + "END"
    assert held(file(">a\n" + wrapped(letters, 60))) == {"a": letters}


CIRCLES = [
    "1 length=70 depth=1.00x circular=true",
    "c len=70 circular=Y",
    "c [completeness=complete] [topology=circular] [gcode=11]",
    "c [Topology = Circular]",
    "tig01 class=contig suggestCircular=yes",
    "Utg1 LN:i:70 RC:i:9 XO:i:1",
    "c;circular=True;size=2",
    "ptg000001c",
    "s1.ctg000002c",
    "Contig_1_259.2_Circ",
    "NODE_1_length_70_cov_2_type_circular",
    "1234+(circular)",
    "pUC 70 bp ds-DNA circular",
    "pUC circular",
]
LINES = [
    "c circular=false",
    "c suggestCircular=no",
    "c noncircular=true",
    "c [topology=linear]",
    "c circular RNA of HIPK3",
    "c not circular",
    "Utg1 XO:i:0",
    "ptg000001l",
]


@pytest.mark.parametrize("header", CIRCLES + LINES)
def test_topology_in_a_header(file, header):
    found = seqpat.read(path := file(f">{header}\n{GENE}\n"))
    assert found.circular.tolist() == [header in CIRCLES]
    for record in (found[0][2:9], *(seqpat.sequence(found, circular=c) for c in (False, True))):
        seqpat.write(record, path)
        assert seqpat.read(path).circular.tolist() == [record.circular]


@pytest.mark.parametrize(
    ("locus", "name", "circular"),
    [
        ("long_name 70 bp DNA\n            circular UNA 01-JAN-2020", "long_name", True),
        ("Exported\t70 bp ds-DNA\tCIRCULAR SYN", "Exported", True),
        ("my src 500bp insert  70 BP ds-DNA circular", "my_src_500bp_insert", True),
        ("circular_one 70 bp DNA linear", "circular_one", False),
        ("p circular", "p", True),
        ("    70 bp DNA", "input", False),
    ],
)
def test_locus_lines(file, locus, name, circular):
    (found,) = seqpat.read(file(genbank(locus)))
    assert (found.name, found.circular, str(found)) == (name, circular, GENE)


def test_topology_in_gff3_and_gfa(file):
    gff = "##gff-version 3\na\t.\tregion\t1\t4\t.\t+\t.\tID=a;Is_circular=true\n##FASTA\n"
    gfa = "H\tVN:Z:1.0\nS\ta\tACGT\nS\tb\tGG\nS\tc\tTT\n"
    gfa += "L\ta\t+\ta\t+\t0M\nL\tb\t+\tb\t+\t0M\nL\tb\t+\tc\t-\t0M\n"
    for text in (gff + ">a\nACGT\n>b\nGG\n>c\nTT\n", gfa):
        assert seqpat.read(file(text)).circular.tolist() == [True, False, False]


TABLE = """\
     rho Terminator  10..15
                     /label=t
     Origin of Replication20..30
                     /label=ori
  CDS   complement(join(1..3,
          7..9))
     /gene="g"
     3'UTR           40 .. 45
     site            50^51
     gene            65..5
     tmRNA           complement(-16..41)
                     /label=lost
     odd             unknown
"""


@pytest.mark.parametrize("form", ["genbank", "embl"])
def test_no_feature_is_lost_in_silence(file, caplog, form):
    text = genbank(table=TABLE)
    if form == "embl":
        rows = "".join(f"FT{line[2:]}\n" for line in TABLE.splitlines())
        text = f"ID   p; SV 1; circular; DNA; STD; SYN; 70 BP.\nXX\n{rows}XX\nSQ   \n{GENE}\n//"
    found = seqpat.read(file(text)).features
    assert [(r["type"], r["start"], r["end"], r["label"]) for r in found] == [
        ("rho Terminator", 9, 15, "t"),
        ("Origin of Replication", 19, 30, "ori"),
        ("CDS", 6, 9, "g"),
        ("CDS", 0, 3, "g"),
        ("3'UTR", 39, 45, ""),
        ("site", 50, 50, ""),
        ("gene", 64, 70, ""),
        ("gene", 0, 5, ""),
    ]
    assert "(2): 'tmRNA lost of p', 'odd of p'" in caplog.text


def test_zstandard_with_skippable_frames(file, tmp_path):
    with xopen(tmp_path / "a.zst", "wb", threads=0) as packed:
        packed.write(b">a\nACGT\n")
    frame = (tmp_path / "a.zst").read_bytes()
    part = struct.pack("<3I", 0x184D2A50, 4, len(frame)) + frame
    assert seqpat.read(file(part * 2)).lengths.tolist() == [4, 4]
    for kept in {*range(4, 2 * len(part))} - {12, len(part), len(part) + 12}:
        with pytest.raises(DataError, match="cut short"):
            seqpat.read(file((part * 2)[:kept]))


@pytest.mark.parametrize("command", ["info", "convert", "find ACGT", "features"])
def test_notices_of_what_was_read(cli, file, command):
    path = file(f"My genes\n>a\n{GENE}\n>a\n{OTHER}\n>e\n")
    told = cli(*command.split(), path).stderr
    for notice in ("'My genes'", "several records share (1): 'a'", "without letters (1): 'e'"):
        assert told.count(notice) == 1, told


ALIGNED = {"one": GENE[:30] + "--" + GENE[32:], "two": OTHER, "tag": GENE}


@pytest.mark.parametrize(
    "form",
    ["clustal", "stockholm", "phylip", "phylip-relaxed", "phylip-sequential", "nexus", "pir"],
)
def test_alignments(file, form):
    about = {"annotations": {"molecule_type": "DNA"}, "description": "a gene"}
    text = io.StringIO()
    SeqIO.write([SeqRecord(Seq(s), name, **about) for name, s in ALIGNED.items()], text, form)
    text = text.getvalue()
    assert held(file(text)) == held(file("\n" + text.replace("\n", "\r\n"))) == ALIGNED
    assert form == "pir" or held(file("My alignment\n\n" + text)) == ALIGNED
    with pytest.raises(DataError, match="cut short"):
        seqpat.read(file(text[: text.rindex(GENE[-10:]) + 3]))


def test_phylip_whose_lines_add_up_both_ways(file):
    rows = [f"{name:<10}{GENE[:20]}\n{GENE[20:50]}\n" for name in ("Mesohippus", "Hypohippus")]
    assert held(file("2 50\n" + "".join(rows))) == {
        "Mesohippus": GENE[:50],
        "Hypohippus": GENE[:50],
    }


def test_msf(file):
    names = "".join(f" Name: {name} Len: 4 Check: 1 Weight: 1.0\n" for name in "ab")
    text = f"PileUp\n\n MSF: 4 Type: N Check: 2 ..\n\n{names}\n//\n\na  AC.T\nb  ACGT\n\n"
    assert held(file(text)) == {"a": "AC-T", "b": "ACGT"}


def test_a_header_like_pirs_loses_no_line(file):
    assert held(file(">P1;size=3\nMKVLE\nMKVLE*\n")) == {"P1;size=3": "MKVLEMKVLE*"}


def test_binary_formats(file):
    two_bit = struct.pack("<4IB1sI6IB", 0x1A412743, 0, 1, 0, 1, b"x", 22, 4, 0, 1, 2, 2, 0, 0x1B)
    snapgene = b"\t\0\0\0\x0eSnapGene\0\1\0\1\0\1" + b"\0\0\0\0\5\1ACGT"
    tag = struct.Struct(">4sI2H4I")
    trace = b"ABIF\0\x65" + tag.pack(b"tdir", 1, 1023, 28, 2, 56, 34, 0)
    for name in (b"PBAS", b"PCON"):
        trace += tag.pack(name, 2, 2, 1, 5, 5, 90, 0)
    assert held(file(two_bit)) == {"x": "TCag"}
    assert held(file(trace + b"ACGTA")) == {"unnamed1": "ACGTA"}
    assert held(path := file(snapgene, "pX.dna")) == {"pX": "ACGT"}
    assert seqpat.read(path).circular.all()
    for data in (two_bit, snapgene, trace + b"ACGTA"):
        with pytest.raises(DataError, match="cut short"):
            seqpat.read(file(data[:-1]))


def archive():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("a.fa"))
    return data.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("@HD\tVN:1.6\n@SQ\tSN:c\tLN:9\n", "SAM.*samtools fasta"),
        (f"r\t0\tc\t1\t60\t70M\t*\t0\t0\t{GENE}\t*\n", "SAM.*samtools fasta"),
        (gzip.compress(b"BAM\1\0\0"), "BAM.*samtools fasta"),
        (b"CRAM\3\0", "CRAM"),
        (archive(), "tar archive; unpack"),
        ("##fileformat=VCFv4.2\n", "VCF"),
        (f"id,fwd_seq,rev_seq\nx,{GENE},{OTHER}\n", "'fwd_seq' and column 'rev_seq'"),
        (f"a {GENE}\nb {GENE}\n\na {OTHER}\nb {OTHER}\n", "alignment in blocks"),
    ],
    ids=range(8),
)
def test_what_is_not_read_is_named(file, content, message):
    for read in (seqpat.read, as_records, lambda path: list(read_batches(path))):
        with pytest.raises(DataError, match=message):
            read(file(content))


@pytest.mark.parametrize("border", ["\n", "# the next\n"])
@pytest.mark.parametrize("first", [60, 120])
def test_paragraphs_are_not_joined(file, border, first):
    with pytest.raises(DataError, match="`per_line`"):
        seqpat.read(file(wrapped(PEPTIDE[:first], 60) + border + PEPTIDE[:50]))
    assert held(file(wrapped(PEPTIDE, 60).replace("\n", "\n\n"))) == {"input": PEPTIDE}


def test_one_primer_beside_a_protein(file):
    with pytest.raises(DataError, match="'g' is DNA"):
        seqpat.read(file(f">p\n{PEPTIDE}\n>g\n{GENE[:20]}\n"))


def test_a_label_before_free_text(file):
    def labels(text, field=None):
        headers = (f">r{k} {text.format(letter)}\nACGT\n" for k, letter in enumerate("abcdef"))
        return labels_of(seqpat.read(file("".join(headers))), field=field)[0]

    assert labels("label=pos clone {}") == "pos"
    assert labels("label=Bacillus sp{}") == "Bacillus spa"
    assert labels("|A virus|New Zealand|{}", "2") == "A virus"


def test_variants_are_no_features(file):
    with pytest.raises(DataError, match="it is VCF"):
        as_records(file("##fileformat=VCFv4.2\n#CHROM\tPOS\tQUAL\nc\t1\t3\nc\t5\t9\n"))
