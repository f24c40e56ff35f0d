"""Code and prose as symbols, and several files as one set."""

import gzip
import logging
from pathlib import Path

import pytest

import seqpat
from seqpat import DataError, OptionError
from seqpat.io import code

PYTHON = 'def area(w, h=-1):\n    """Doc."""\n    return w*h + len("a b")  # why\n'


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return name


def symbols(name, text, kind="code", **options):
    found = seqpat.read(save(name, text), symbols=kind, **options)
    return found.alphabet.tokens(found.codes)


def test_code_loses_its_layout_and_comments():
    expected = [
        "def",
        "area",
        "(",
        "w",
        ",",
        "h",
        "=",
        "-",
        "1",
        ")",
        ":",
        "return",
        "w",
        "*",
        "h",
        "+",
        "len",
        "(",
        '"a␣b"',
        ")",
    ]
    assert symbols("a.py", PYTHON) == expected
    other = "# new\r\ndef area( w,\r\n\th = -1 ) :\r\n\treturn w * \\\r\n h+len('a b')"
    for data in (other, other.encode("utf-16"), other.encode("utf-8-sig")):
        assert symbols("B.PY", data) == expected
    assert symbols("c.py.gz", gzip.compress(PYTHON.encode())) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.c", '#include <a.h>\nf(/* x */"//");', '# include < a . h > f ( "//" ) ;'),
        ("a.js", "x = /#/.test(y); // z", "x = /#/ . test ( y ) ;"),
        ("a.rb", "puts 1 # x\n=begin\ny\n=end\n", "puts 1"),
        ("a.pl", "my $x = 1; # y", "my $x = 1 ;"),
        ("a.R", "x <- 1 # y", "x < - 1"),
        ("a.php", "$a = 1; // y", "$a = 1 ;"),
        ("a.py", "größe = 'λ' + 名前", 'größe = "λ" + 名前'),
        ("tool", "#!/usr/bin/env python3\nx = 7 // 2 # y", "x = 7 / / 2"),
        ("pasted.txt", "def f(x):\n    # if\n    return x // 2", "def f ( x ) : return x / / 2"),
        ("pasted.txt", "int f(int x) { // y\n return x; }", "int f ( int x ) { return x ; }"),
    ],
)  # fmt: skip
def test_each_language_by_its_own_rules(name, text, expected):
    assert symbols(name, text) == expected.split()


def test_a_stated_language():
    assert symbols("a.py", "x // 2", language="c") == symbols("a.py", "x // 2", language="rs")
    with pytest.raises(OptionError, match="no `language` 'klingon'"):
        symbols("a.py", "x", language="klingon")
    with pytest.raises(OptionError, match="`rename` goes with"):
        symbols("a.py", "x", "prose", rename=True)


def test_rename_keeps_keywords_and_literals():
    found = " ".join(symbols("a.py", PYTHON, rename=True)).replace("<name>", "N")
    assert found == 'def N ( N , N = - 1 ) : return N * N + N ( "a␣b" )'


def test_much_code_is_cut_as_a_little_is(monkeypatch):
    text = Path(code.__file__).read_text("utf-8")
    slowly = symbols("a.py", text)
    monkeypatch.setattr(code, "_WORTH_A_KERNEL", 0)
    assert symbols("a.py", text) == slowly


def test_prose_is_folded():
    plain = "dont the first cafe is a well known strasse example 1990 95"
    for text in (
        "Don't! The first café is a well-known Straße example, 1990-\n95.",
        "\u201cDON\u2019T\u201d\u2014the \ufb01rst cafe\u0301 _is_\u00a0a well known STRASSE"
        " exam-\n  ple \uff11990\u201395",
        "dont the fi\u00adrst Café is a (well) known strasse example... 1990/95".encode("cp1252"),
    ):
        assert symbols("a.txt", text, "prose") == plain.split()
    assert symbols("a.txt", "学而时习之。हिन्दी x", "prose") == [*"学而时习之", "हिन्दी", "x"]


def test_a_trace_has_the_lines_and_the_text():
    found = seqpat.read(save("a.py", "é = 1\n\n" + PYTHON), symbols="code")
    trace = found.traces["a.py"]
    assert trace.lines.tolist() == [1] * 3 + [3] * 11 + [5] * 9
    assert trace.excerpt(14, 18) == "return w*h"
    part = seqpat.read("a.py:4-5", symbols="code")
    assert (part.starts.tolist(), len(part.codes)) == ([14], 9)
    assert seqpat.read("a.py", symbols="code", per_line=True).names == ("1", "3", "5")
    with pytest.raises(DataError, match="no tokens in '2'"):
        seqpat.read("a.py:2", symbols="code")


def test_a_folder_gives_its_own_files_of_that_kind(caplog):
    for name in ("a.py", "lib/a.py", "lib/b.c", ".git/x.py", "node_modules/x.js", "env/x.py"):
        save(f"src/{name}", "x = 1")
    for name in ("env/pyvenv.cfg", "README", "notes.md", "data.json", "x.min.js", "t.csv"):
        save(f"src/{name}", "some words")
    save("src/empty.py", "# nothing")
    save("src/damaged.py", b"\0\1\2")
    with caplog.at_level(logging.INFO, "seqpat"):
        found = seqpat.read("src", symbols="code")
    assert (found.names, found.source) == (("a.py", "lib/a.py", "lib/b.c"), "src")
    assert "env or node_modules" in caplog.text and "damaged.py" in caplog.text
    assert seqpat.read("src", symbols="prose").names == ("README", "notes.md")
    twice = seqpat.read("src/lib", "src/lib/a.py", "src/data.json", symbols="code")
    assert twice.names == ("lib/a.py", "lib/b.c", "data.json")
    with pytest.raises(DataError, match=r"damaged\.py"):
        seqpat.read("src/a.py", "src/damaged.py", symbols="code")
    with pytest.raises(DataError, match="symbols='code'"):
        seqpat.read("src")
    with pytest.raises(DataError, match="no code"):
        seqpat.read("src/empty.py", symbols="code")


def test_other_files_together():
    save("d/a.fa", ">x\nACGT\n")
    save("d/b.fasta", ">y\nGGCC\n>z\nAAAA\n")
    save("d/notes.txt", "to be")
    assert seqpat.read("d").names == ("x", "y", "z")
    assert seqpat.read("d/a.fa", save("c.fa", ">x\nTTTT\n")).names == ("d/a.fa", "c.fa")
    words = seqpat.read("d/notes.txt", save("d/more.txt", "or\nnot"), symbols="words")
    assert words.traces["more.txt"].lines.tolist() == [1, 2]
