"""Regions and matches, written and read."""

import tomllib

import numpy as np
import pandas
import pytest

import seqpat
from benchmarks.datasets import dataset
from seqpat.io.matrices import matrix_scoring

REGIONS = seqpat.Regions(
    {
        "name": ["chr1", "a|b/#$<="],
        "start": [0, 9],
        "end": [5, 10],
        "strand": ["+", "-"],
        "label": ["x;y=z", "100%"],
        "score": [1.5, 2000],
    }
)
PAF = "q\t900\t10\t110\t-\tt\t2000\t500\t600\t90\t100\t60"


def rows(table, *keys):
    return list(zip(*(table[key].tolist() for key in keys or table.leading), strict=True))


@pytest.mark.parametrize("form", ["tsv", "bed", "gff3", "tsv.gz"])
def test_regions_read_back(tmp_path, form):
    seqpat.write(REGIONS, tmp_path / f"x.{form}")
    keys = "name", "start", "end", "strand", "label"
    assert rows(seqpat.read_regions(tmp_path / f"x.{form}"), *keys) == rows(REGIONS, *keys)


def test_each_format_has_its_own_coordinates(tmp_path):
    first_rows = {
        "tsv": "chr1\t1\t5\t+\tx;y=z\t1.5",
        "bed": "chr1\t0\t5\tx;y=z\t2\t+",
        "bedgraph": "chr1\t0\t5\t1.5",
        "gff3": "chr1\tseqpat\tregion\t1\t5\t1.5\t+\t.\tName=x%3By%3Dz",
    }
    for form, row in first_rows.items():
        seqpat.write(REGIONS, tmp_path / f"x.{form}")
        assert (tmp_path / f"x.{form}").read_text().splitlines()[-2] == row


def test_text_in_a_tsv_stays_text(tmp_path):
    texts = ['"quoted" name', "tab\there", "two\nlines", "50%s"]
    seqpat.write(seqpat.Table({"text": texts, "n": range(4)}), tmp_path / "x.tsv")
    assert pandas.read_csv(tmp_path / "x.tsv", sep="\t")["text"].tolist() == texts


@pytest.mark.parametrize("form", ["tsv", "paf", "bedpe"])
def test_matches_read_back(tmp_path, form):
    matches = seqpat.dotplot("GATTACAGG", "CTGTAATCTTAC", window=4, stringency=4).matches
    seqpat.write(matches, tmp_path / f"x.{form}")
    back = seqpat.read_matches(tmp_path / f"x.{form}")
    assert set(matches["strand"]) == {"+", "-"}
    assert rows(back, *back.leading[:7]) == rows(matches, *back.leading[:7])


@pytest.mark.parametrize(
    "text",
    [
        "chr1\t10\t20\tg\t0\t-\n",
        "track name=x\nbrowser position chr1\nchr1 10 20 g 0 -\n\n",
        "My genes\nchrom,start,end,name,score,strand\r\n,,,,,\r\nchr1,10,20,g,0,-\r\n",
        '"chr1";"10";"20";"g";"0";"-"',
        "##gff-version 3\nchr1\t.\tgene\t11\t20\t.\t-\t.\tID=1;Name=g\n##FASTA\n>chr1\nACGT\n",
        'chr1\tx\texon\t11\t20\t.\t-\t.\tgene_id "1"; gene_name "g";\n',
        "Hits\nName;Start;End;Strand;Label\nchr1;11;20;-;g\n",
    ],
)
def test_regions_as_people_save_them(file, text):
    found = seqpat.read_regions(file(text, "regions"))
    assert rows(found, "name", "start", "end", "strand", "label") == [("chr1", 10, 20, "-", "g")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chr1\t10\t20\nchr1\tten\t20\n", "line 2"),
        ("chr1\t1e1\t20\nchr1\t10\t20\n", "line 1"),
        ("chr1\t-5\t20\nchr1\t10\t20\n", "line 1"),
        ("chr1\t30\t20\n", "not after its end"),
        ("c\t.\tgene\t1\t5\t.\t+\t.\t.\nc\t.\tgene\t7\n", "line 2"),
        ("name\tstart\tend\nc\t0\t5\n", "from 1"),
        ("name;start;end\nc;1;2.000\n", "'2.000' under 'end' is not a position"),
        ("name;start;end;score\nc;1;2;1,234\n", "may be 1234 or 1.234"),
        (">x\nACGT\n", "FASTA"),
        ("Dear colleague\n", "is not GFF3"),
    ],
)
def test_bad_regions_name_the_line(file, text, message):
    with pytest.raises(seqpat.DataError, match=message):
        seqpat.read_regions(file(text))


def test_numbers_in_the_fourth_column(file):
    for cells, values in ((("2,125", "1,5"), [2.125, 1.5]), (("2,125", "1.5"), [2125, 1.5])):
        text = "".join(f"c\t0\t5\t{cell}\n" for cell in cells)
        assert seqpat.read_regions(file(text, "x.bg"))["score"].tolist() == values
    assert seqpat.read_regions(file("c\t0\t5\t0,25\n", "x.txt"))["score"].tolist() == [0.25]
    assert seqpat.read_regions(file("c\t0\t5\t1\n", "x.bed"))["label"].tolist() == ["1"]


@pytest.mark.dataset
@pytest.mark.parametrize("kind", ["BED", "GFF3"])
def test_valid_specimens_are_read(kind):
    folder = dataset(f"format_specimens/{kind}")
    for specimen in tomllib.loads((folder / "index.toml").read_text())["valid"]:
        path = folder / specimen["filename"]
        found = seqpat.read_regions(path)
        if path.suffix != ".bgz":
            lines = path.read_text().partition("\n>")[0].splitlines()
            assert len(found) == sum(line.count("\t") >= 2 and line[0] != "#" for line in lines), (
                path
            )


@pytest.mark.dataset
def test_sequences_at_the_end_of_gff_specimens():
    for name in ("hybrid1", "hybrid2", "only_fasta"):
        assert len(seqpat.read(dataset(f"format_specimens/GFF3/{name}.gff3")).codes) > 0


def test_paf_with_differing_tags_and_unmapped_queries(file):
    text = f"u\t50\t0\t0\t*\t*\t0\t0\t0\t0\t0\t0\n{PAF}\n{PAF}\ttp:A:P\tcg:Z:100M\n"
    found = seqpat.read_matches(file(text))
    assert rows(found) == [("q", 10, 110, "t", 500, 600, "-", 90)] * 2
    assert rows(found, "identity", "b_parent_length") == [(0.9, 2000)] * 2


def test_blast_with_comments(file):
    found = seqpat.read_matches(file("# BLASTN\nq\ts\t95.0\t20\t1\t0\t1\t20\t50\t31\t1e-5\t36.2\n"))
    assert rows(found) == [("q", 0, 20, "s", 30, 50, "-", 36.2)]


@pytest.mark.parametrize("title", ["", "# a comment\r\n", "My matrix\n\n"])
@pytest.mark.parametrize("gap", [" ", "\t", ","])
def test_a_matrix_file(file, title, gap):
    table = " a c g t\na 2 -1 0.5 -1\nc -1 2 -1 0\ng 0.5 -1 2 -1\nt -1 0 -1 2\n".replace(" ", gap)
    scoring = matrix_scoring(file(title + table), seqpat.DNA)
    pairs = scoring.pairs(*map(seqpat.DNA.encode, ("AACN", "AGTN")))
    assert scoring.unscaled(pairs).tolist() == [2, 0.5, 0, -1]


def test_letters_that_a_matrix_lacks_score_as_unknown():
    scoring = matrix_scoring("blosum62", seqpat.PROTEIN)
    rare, unknown = (scoring.table[seqpat.PROTEIN.encode(letters)] for letters in ("UO-", "XXX"))
    np.testing.assert_array_equal(rare, unknown)


@pytest.mark.parametrize(
    ("name", "alphabet"), [("BLOSUM62", seqpat.DNA), ("EDNAFULL", seqpat.PROTEIN)]
)
def test_a_matrix_for_the_other_alphabet(name, alphabet):
    with pytest.raises(seqpat.DataError, match="does not suit"):
        matrix_scoring(name, alphabet)


@pytest.mark.parametrize(
    ("attributes", "label"),
    [
        ('ID=g1;Name=5%27 "big" gene%3B x', '5\' "big" gene; x'),
        ("Note=old name foo;Name=Upper;name=lower", "Upper"),
        ('gene_id "1"; note "name x"; gene_name "a; b";', "a; b"),
        ('Target "Motif:AluY" 1 300', "AluY"),
        ("ID=7;Target=L1M5 5600 6100", "L1M5"),
        ("g1.t1", "g1.t1"),
        (".", ""),
    ],
)
def test_labels_of_features(file, attributes, label):
    found = seqpat.read_regions(file(f"c\t.\tgene\t1\t5\t.\t+\t.\t{attributes}\n"))
    assert found["label"].tolist() == [label]


def test_features_that_start_before_the_origin(file):
    spans = ("region\t1\t900", "tmRNA\t-20\t340", "CDS\t880\t30")
    text = "".join(f"c\t.\t{span}\t.\t+\t.\tIs_circular={span[0] == 'r'}\n" for span in spans)
    assert rows(seqpat.read_regions(file(text)))[1:] == [("c", 879, 1240), ("c", 879, 930)]


def test_repeatmaskers_table(file):
    head = "   SW  perc perc perc  query  position in query\nscore  div. del. ins.  sequence\n\n"
    row = " 463  1.3  0.6  1.7  chr1  101  400 (9000) C  AluY  SINE/Alu  (11)  300  1  1\n"
    found = seqpat.read_regions(file(head + row))
    assert list(found[0].values()) == ["chr1", 100, 400, "-", "SINE", "AluY"]


@pytest.mark.parametrize("total", ["Total\t30\t70", "TOTAL:\t\t70"])
def test_a_total_is_no_region(file, total):
    assert len(seqpat.read_regions(file(f"c\t10\t20\nc\t20\t50\n{total}\n"))) == 2


@pytest.mark.parametrize(("form", "spans"), [("bed", [(0, 3), (8, 10)]), ("gff3", [(8, 13)])])
def test_odd_names_across_an_origin_read_back(tmp_path, form, spans):
    site = seqpat.Regions({"name": ["track1"], "start": [8], "end": [13]}, {"parent_length": [10]})
    seqpat.write(site, tmp_path / f"x.{form}")
    assert rows(seqpat.read_regions(tmp_path / f"x.{form}")) == [("track1", *s) for s in spans]
