"""What Python users hold, as sequences, records and labels."""

from io import StringIO
from pathlib import Path

import numpy as np
import pandas
import pytest
from Bio import SeqIO
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from benchmarks.datasets import DATA
from seqpat import DataError
from seqpat.core.encoding import encode_plain_pair, infer_alphabet, only_passes_for_dna
from seqpat.io.inputs import as_labels, as_records, as_sets, as_text_labels, labelled

LETTERS = {"x": "ACGTACGTAC", "y": "GGCCGGCCAT"}
RECORDS = seqpat.sequences(LETTERS)


def held(sequences):
    return {record.name: str(record) for record in sequences}


@pytest.mark.parametrize("many", [False, True])
@pytest.mark.parametrize(
    "value",
    [
        pandas.Series(LETTERS),
        pandas.DataFrame({"dna": LETTERS}),
        pandas.DataFrame({"ID": list(LETTERS), "dna": LETTERS.values(), "kind": "u", "gc": 0.5}),
        pandas.DataFrame({"Sequence": LETTERS, "primer": LETTERS}),
    ],
)
def test_pandas_rows_are_records(value, many):
    assert held(as_sets(value, many=many)[0]) == held(as_records(value)) == LETTERS


@pytest.mark.parametrize("cells", [["home", "cart", "pay"], ["ACG", "TTT"], [3, 10], [1.0, 2.0]])
def test_a_series_of_tokens_is_one_stream(cells):
    for index in (None, list("abc")[: len(cells)]):
        (found,) = as_sets(pandas.Series(cells, index))
        assert (len(found), found.alphabet.tokens(found.codes)) == (1, list(map(str, cells)))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (pandas.Series({"x": "ACGT", "y": None}), "row 'y' has no value"),
        (pandas.DataFrame({"a": LETTERS, "b": LETTERS}), "may be in 'a' or 'b'"),
        (pandas.DataFrame({"a": [1], "b": [2]}), "no column holds sequences"),
        (seqpat.info(LETTERS), "not Table"),
        (seqpat.Features(["r"], ["c"], [[1]]), "not Features"),
        ("a.fa", r"Path\('a.fa'\)"),
        (["a.fasta.gz", "b.fa"], "is a file's name"),
        (["ACGT", "b.gb"], "is a file's name"),
        ({"x": "a.2bit"}, "is a file's name"),
        (pandas.Series(["a.fa", "b.fa"]), "is a file's name"),
        (">x\nACGT\n", "is FASTA"),
        (StringIO(">x\nACGT\n"), "an open file"),
        (["ACGTACGTAA", None], "record 2: it has no value"),
        (["ACGT", np.nan, "GGCC"], "record 2: it has no value"),
        (list(LETTERS.items()), "pairs of a name and a sequence"),
        (np.array(list(LETTERS.items()), object), "pairs of a name and a sequence"),
        ({"name": ["x"], "sequence": ["ACGT"]}, "a table's titles"),
        ([{"id": "x", "sequence": "ACGT"}], "a table's titles"),
        ({"g": "ACGT" * 10, "p": "MKVLE" * 9}, "'g' is DNA and record 'p' is protein"),
    ],
)
def test_what_is_no_sequence_is_refused(value, message):
    with pytest.raises(DataError, match=message):
        as_sets(value, many=True)


def test_dots_that_are_no_files():
    assert str(seqpat.sequence("a.fa", alphabet="text")) == "a.fa"
    assert seqpat.sequence("AC..GT").alphabet == seqpat.DNA


def test_paths_in_lists_and_dicts(file):
    one, two = Path(file(">p\nACGT\n", "one.fa")), Path(file(">q\nAC\n>r\nGT\n", "two.fa"))
    assert seqpat.sequences([one, two]).names == ("p", "q", "r")
    assert seqpat.sequences(iter([one, "GG"])).names == ("p", "sequence2")
    assert seqpat.sequences({"a": one, "b": two}).names == ("a", "b/q", "b/r")


def test_features_come_with_records_and_survive_joining():
    path = DATA / "beta_globin.embl"
    record, expected = SeqIO.read(path, "embl"), seqpat.read(path).features
    for value in (record, [record], iter([record]), {"k": record}, [path, "ACGT"]):
        found = seqpat.sequences(value)
        assert set(found.features["name"]) == {found.names[0]}
        for key in ("start", "end", "strand", "type", "label"):
            assert found.features[key].tolist() == expected[key].tolist()


def test_numeric_columns_are_features(file):
    frame = pandas.DataFrame({"u": [1, 2], "v": ["0.5", "3"], "kind": "k", "label": 7}, ["p", "q"])
    for value in (frame, frame.reset_index(names="name"), Path(file(frame.to_csv()))):
        found = as_records(value)
        assert (found.names, found.columns) == (("p", "q"), ("u", "v"))
        assert (found.values.tolist(), list(found.notes)) == ([[1, 0.5], [2, 3]], ["kind", "label"])
    with pytest.raises(DataError, match="'q' has no finite 'u'"):
        as_records(frame.assign(u=[1, None]))


def test_rows_of_numbers_are_a_table_unless_an_alphabet_is_stated():
    for rows in ([[1, 2], [2, 2]], np.array([[1, 2], [2, 2]])):
        assert as_records(rows, integer_rows=True).values.tolist() == [[1, 2], [2, 2]]
        assert as_records(rows, "text", integer_rows=True).lengths.tolist() == [2, 2]
        assert as_records(rows).lengths.tolist() == [2, 2]  # whole numbers are symbols
    assert as_records([[1.5, 2], [2, 2]]).values.tolist() == [[1.5, 2], [2, 2]]


def test_whole_numbers_are_symbols_or_codes():
    assert str(seqpat.sequence(np.array([10, 2, -1]))) == "10 2 -1"
    assert str(seqpat.sequence(np.array([0, 3, 2]), alphabet="dna")) == "ATG"


def test_labels_by_name_or_in_order(file):
    for labels in (
        ["u", "v"],
        {"y": "v", "x": "u"},
        pandas.Series({"y": "v", "x": "u"}),
        pandas.Series(["u", "v"], [7, 3]),
        pandas.DataFrame({"name": ["y", "x"], "label": ["v", "u"]}),
        Path(file("y,v\nx,u\n")),
    ):
        assert as_labels(labels, RECORDS).tolist() == ["u", "v"]


@pytest.mark.parametrize(
    "labels", [[None, "v"], [np.nan, "v"], pandas.Series([None, "v"], dtype="string"), {"y": "v"}]
)
def test_missing_labels(labels):
    assert as_text_labels(labels, RECORDS).tolist() == ["", "v"]
    assert labelled(RECORDS, labels)[0].names == ("y",)


@given(*[st.text("ACGTNacgt", max_size=70) | st.text("ACGTNRELfa.*-1", max_size=70)] * 2)
def test_a_plain_pair_is_encoded_as_any_other(a, b):
    if quick := encode_plain_pair(a, b):
        first, second = as_sets(a, b)
        assert quick == (first.codes.tobytes(), second.codes.tobytes(), first.alphabet)


def test_tosses_only_pass_for_dna():
    assert only_passes_for_dna(seqpat.sequences(["HTTTTHTTT"]))
    assert not only_passes_for_dna(RECORDS)


def test_every_letter_of_a_long_input_counts_for_its_alphabet():
    protein, dna = b"MKLFEQacdw" * 50_000, b"ACGTacgtNA" * 50_000
    assert infer_alphabet(protein + b"*-") == seqpat.PROTEIN
    assert infer_alphabet(protein + dna) == infer_alphabet(dna + protein) == seqpat.PROTEIN
    assert infer_alphabet(protein[:70_000] + 2 * dna) == seqpat.DNA
    for odd in (b"1", b"@", b"[", b"`", b"{", b"\xc1", b"!"):
        assert infer_alphabet(protein + odd) is None
        assert infer_alphabet(dna + odd, exact=True) is None
