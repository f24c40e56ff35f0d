import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat.core.encoding import from_tokens
from seqpat.io.fasta import format_fasta, parse_fasta

TEXT = "To be,\r\n\r\nor not to be \r\n"
TABLE = [["user", "Event"], ["u1", "log in"], ["u2", "buy, twice"], ["u1", ""], ["u1", "log in"]]


def tokens(found):
    return {record.name: found.alphabet.tokens(record.codes) for record in found}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"symbols": "words"}, {"x": ["To", "be,", "or", "not", "to", "be"]}),
        ({"symbols": "lines"}, {"x": ["To be,", "or not to be"]}),
        ({"symbols": "chars"}, {"x": list("To be,\n\nor not to be ")}),
        ({"symbols": "bytes"}, {"x": list(TEXT)}),
        (
            {"symbols": "words", "per_line": True},
            {"1": ["To", "be,"], "3": ["or", "not", "to", "be"]},
        ),
    ],
)
def test_symbols(file, options, expected):
    assert tokens(seqpat.read(file(TEXT, "x.txt"), **options)) == expected


def test_a_sequence_on_each_line(file):
    found = seqpat.read(file("ACGT\n\nggcc \n"), per_line=True)
    assert (found.alphabet, found.names, str(found[1])) == (seqpat.DNA, ("1", "3"), "ggcc")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", ["", "Clicks in May\n\n", "sep=;\n"])
def test_a_column_as_spreadsheets_save_it(file, delimiter, title):
    rows = [delimiter.join(f'"{cell}"' for cell in row) for row in TABLE]
    path = file(title + f"\r\n{delimiter}\r\n".join(rows))
    found = seqpat.read(path, column="event", group_by="user")
    assert tokens(found) == {"u1": ["log in", "", "log in"], "u2": ["buy, twice"]}
    assert found.alphabet.unknown == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no header has 'event'"),
        ("id,event\n1,buy, twice\n", "line 2: 3 cells"),
        ("event,event\n1,2\n", "2 columns"),
        ('id,event\n1,"buy\n2,sell\n', "quotes"),
    ],
)
def test_unclear_tables_are_refused(file, text, message):
    with pytest.raises(seqpat.DataError, match=message):
        seqpat.read(file(text), column="event")


def test_a_hundred_thousand_symbols(file):
    words = [f"w{k}" for k in range(100_000)]
    found = seqpat.read(file(" ".join(words)), symbols="words")
    assert (found.codes.dtype, str(found[0]).split()) == ("uint32", words)


@given(st.lists(st.lists(st.text(max_size=4), max_size=30), min_size=1, max_size=3))
def test_any_tokens_survive_fasta(rows):
    original = from_tokens(rows, [f"r{k}" for k in range(len(rows))], "values")
    back = parse_fasta("".join(format_fasta(original)), None)
    assert (tokens(back), back.alphabet) == (tokens(original), original.alphabet)


@pytest.mark.parametrize(
    ("letters", "alphabet"),
    [("acguN-", None), ("GATTACA", "protein"), ("0110", "chain8"), ("HTTH", "TH"), ("0?1", None)],
)
def test_letters_and_their_alphabet_survive_fasta(tmp_path, letters, alphabet):
    original = seqpat.sequence(letters, alphabet=alphabet, circular=True)
    seqpat.write(original, tmp_path / "x.fa.gz")
    back = seqpat.read(tmp_path / "x.fa.gz")[0]
    assert (str(back), back.alphabet, back.circular) == (letters, original.alphabet, True)


def test_encoded_fasta_keeps_its_meaning(file):
    """Users store this form, so it must read the same in every release."""
    found = seqpat.read(file(">log run 1 alphabet=values circular=true\nlog%20in % 100%25\n"))
    assert (tokens(found), found[0].circular) == ({"log": ["log in", "", "100%"]}, True)
