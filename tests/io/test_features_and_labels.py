import pytest

import seqpat
from seqpat import DataError
from seqpat.core import Features
from seqpat.io.features import read_features, read_records
from seqpat.io.labels import labels_of, read_labels


@pytest.mark.parametrize(
    "text",
    [
        "name\tx\ty\tlabel\na\t1.5\t2\t7\nb\t-3\t4e1\t8\n",
        "Results, 2020\n\nName;x;y;Label\r\na;1,5;2;7\r\n;;;\r\nb;-3;40;8\r\n",
        ",x,y,class,\na,1.5,2,7,\nb,-3,40,8,\nTotal,-1.5,42,,\n",
        "```\nwho,x,y,label\na,1.5,2,7\nb,-3,40,8\n```\n",
        "Run 7\nID,x,kind,y,label\na,1.5,big,2,7\nb,-3,small,40,8\n",
    ],
)
def test_a_table_is_told_from_sequences_however_it_was_saved(file, text):
    found = read_records(file(text))
    assert (found.names, found.columns) == (("a", "b"), ("x", "y"))
    assert found.values.tolist() == [[1.5, 2], [-3, 40]]
    assert labels_of(found).tolist() == ["7", "8"]


@pytest.mark.parametrize("text", [">name,1,2\nACGT\n", "ACGT\n", "@name\t1\nACGT\n+\n1,23\n"])
def test_sequences_are_not_taken_for_tables(file, text):
    assert str(read_records(file(text))[0]) == "ACGT"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,x\na,1\nb,\n", "line 3: '' under 'x'"),
        ("name,x\na,1\nb,n/a\nc,?\n", "line 3: 'n/a'"),
        ('name,x\na,"1,234"\n', "unclear: it may be 1234 or 1.234"),
        ("name;x;y\na;1,5;2.000\n", "'2.000' under 'y' is unclear"),
        ("1,2\n3,4\n", "add a header"),
        ("name,x,x\na,1,2\n", "two columns"),
        ("name,x\n", "no rows"),
        (",14\n", "not a table"),
        ("name,label\na,1\n", "no column of numbers"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(file, text, message):
    with pytest.raises(DataError, match=message):
        read_features(file(text))


def test_columns_are_matched_by_name(file):
    found = read_features(file("y,X,size\n1,2,3\n"), aside=["size"])
    assert (found.names, found.notes) == (("1",), {"size": ("3",)})
    assert found.like(Features(["a"], ["x", "y"], [[0, 0]])).values.tolist() == [[2, 1]]
    with pytest.raises(DataError, match="'z'"):
        found.like(Features(["a"], ["z"], [[0]]))


@pytest.mark.parametrize(
    "text",
    [
        "name\tlabel\na\tx y\nb\tz\n",
        "My labels\nLabel;Note;Name\nx y;;a\n\nz;;b\n;;c\n",
        "a,x y\nb,z\n",
        "id,note,label\na,,x y\nb,,z\n",
        "label,id\nx y,a\nz,b\n",
        ",sample,class\n0,a,x y\n1,b,z\n",
        "Feature ID\tTaxon\tConfidence\n#q2:types\tcategorical\tnumeric\na\tx y\t1\nb\tz\t1\n",
    ],
)
def test_labels_as_people_save_them(file, text):
    assert read_labels(file(text)) == {"a": "x y", "b": "z"}


def test_strays_are_reported_and_contradictions_refused(file, caplog):
    records = seqpat.sequences({"a": "AC", "b": "GT"})
    assert labels_of(records, file("name,label\n>a one,x\nc,y\n")).tolist() == ["x", ""]
    assert "match no record (1): 'c'" in caplog.text
    assert "without a label (1): 'b'" in caplog.text
    labels_of(records, file("a,cat\nb,Cat\n"))
    assert "'cat' and 'Cat' count as two" in caplog.text
    for text, message in (("a,x\na,y\n", "line 2: 'a' is labelled both"), ("p,x\n", "no label")):
        with pytest.raises(DataError, match=message):
            labels_of(records, file(text))


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("r1 label=Bacillus n=2", {}),
        ("r1 subgenus=x [genus=Bacillus]", {"field": "genus"}),
        ("r1 B. subtilis\tBacteria; Firmicutes; Bacillus;", {"field": "-1"}),
        ("r1|Bacillus|x more words", {"field": "2"}),
        ("r1 Bacillus subtilis", {"field": "2"}),
        ("Bacillus-12", {"pattern": "(.*)-"}),
    ],
)
def test_labels_from_headers(file, header, options):
    assert labels_of(seqpat.read(file(f">{header}\nACGT\n")), **options).tolist() == ["Bacillus"]


@pytest.mark.parametrize(
    ("header", "fields"),
    [
        ("Bacteria;Candidatus Phy;Beta group;", ["3", "-1"]),  # DADA2
        ("Bacteria;;Beta group", ["3"]),
        ("r1;tax=d:Bacteria,p:Candidatus Phy,g:Beta group,s:x;size=2;", ["g", "genus"]),  # SINTAX
        ("r1 k__Bacteria; p__Candidatus Phy; g__Beta group; s__", ["genus"]),  # QIIME
        ("AB1.1.1500 Bacteria;Candidatus Phy;Beta group", ["4", "-1"]),  # SILVA
        (
            "S1 a b; c\tLineage=Root;rootrank;Bacteria;domain;Beta group;genus",
            ["genus", "-2"],
        ),  # RDP
        (
            "RS_1~NZ_2 d__Bacteria;g__X;s__Beta group [location=1..9] [ssu_len=9]",
            ["species"],
        ),  # GTDB
        ("Beta group|UDB1|SH1.08FU|reps|k__Fungi;g__Beta group;s__x", ["1", "Genus"]),  # UNITE
        ("sp|P1|A_B a protein OS=Beta group OX=9606", ["OS"]),
        ("r1|Beta group", ["2"]),
        ("r1;host=Beta group;n=2", ["host"]),
        ("r1 host=Beta group", ["host"]),
    ],
)
def test_taxa_keep_their_spaces(file, header, fields):
    records = seqpat.read(file(f">{header}\nACGT\n"))
    assert {labels_of(records, field=field)[0] for field in fields} == {"Beta group"}


def test_a_rank_is_picked_from_a_file_of_lineages(file):
    records = seqpat.sequences({"a": "AC", "b": "GT"})
    path = file("a\tk__B; g__X y; s__z\nb\tk__B; g__; s__\n")
    assert labels_of(records, path, field="genus").tolist() == ["X y", ""]
    assert labels_of(records, path, field="2").tolist() == ["g__X y", ""]
    assert read_labels(file("a,decoy\nb,target\n")) == {"a": "decoy", "b": "target"}
