"""Copied passages of code and prose, through `repeats`, `search` and `dotplot`."""

import csv
import pickle
import random
import re
from pathlib import Path

import pytest

import seqpat

FUNCTION = """\
def merge(left, right, key=None):
    result, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if key(left[i]) <= key(right[j]):
            result.append(left[i])
            i += 1
        else:
            result.append(right[j])
            j += 1
    for item in left[i:] + right[j:]:
        result.append(item)
    return result
"""
BEFORE, AFTER = "import os\nprint(os.name)\n", "def other():\n    raise SystemExit\n"
EDITED = FUNCTION.replace("<=", ">").replace("    for", "    log.debug('tail', i, j)\n    for")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    indented = "".join(f"\t{line}  # ok\n" for line in EDITED.splitlines())
    names = {"left": "a", "right": "b", "result": "out", "i": "p", "key": "max", "merge": "join"}
    files = {
        "a.py": BEFORE + FUNCTION + AFTER,
        "lib/b.py": f"class B:\n\tsize = int(7)\n{indented}\tdef last(self): pass\n",
        "lib/c.py": re.sub(r"\w+", lambda word: names.get(word[0], word[0]), FUNCTION),
        "lib/d.py": "".join(f"self.assertEqual(f({k}), {k * k})\n" for k in range(80))
        + "".join(f"self.v{k} = v{k}\n" for k in range(80)),
    }
    Path("src/lib").mkdir(parents=True)
    for name, text in files.items():
        Path("src", name).write_text(text)


def places(rows):
    return [
        tuple(f"{r[s + '_name']}:{r[s + '_first_line']}-{r[s + '_last_line']}" for s in "ab")
        for r in rows
    ]


def table(path):
    return list(csv.DictReader(Path(path).read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("command", ["repeats pairs", "dotplot"])
def test_a_copy_is_one_row_across_its_edits(project, cli, command):
    cli(*command.split(), "src", "--symbols", "code", "-o", "found.tsv")
    row, half_renamed = rows = table("found.tsv")
    assert places(rows)[0] == ("a.py:3-14", "lib/b.py:3-15")
    assert half_renamed["b_name"] == "lib/c.py"
    assert row["text"].startswith("def merge(left, right, key=None): # ok result")
    assert 0.85 < float(row["identity"]) < 0.95


def test_rename_finds_a_consistent_renaming_and_no_list(project):
    found = seqpat.repeat_pairs(seqpat.read("src", symbols="code", rename=True))
    assert places(found) == [("a.py:3-14", "lib/c.py:1-12"), ("a.py:3-14", "lib/b.py:3-15")]
    assert (found["identity"][0], found["family"].tolist()) == (1, [1, 1])
    assert found.texts("a")[0] == FUNCTION.strip()
    assert places(pickle.loads(pickle.dumps(found[1:]))) == places(found)[1:]
    rng = random.Random(0)
    mixed = re.sub(r"\b(left|right|result|i|j|key|len)\b", lambda _: rng.choice("uvwxyz"), FUNCTION)
    Path("mixed.py").write_text(mixed)
    assert not len(
        seqpat.repeat_pairs(seqpat.read("src/a.py", "mixed.py", symbols="code", rename=True))
    )


def test_reports_and_pictures(project, cli):
    files = "src/a.py", "src/lib/b.py", "src/lib/d.py", "--symbols", "code"
    cli("repeats", *files, "-o", "summary.txt", "-o", "summary.png")
    assert "a.py:3-14  lib/b.py:3-15\n    | def merge(" in Path("summary.txt").read_text()
    cli("repeats", "pairs", *files, "-o", "pairs.txt")
    assert re.search(r"\n +12  \+ +log\.debug", Path("pairs.txt").read_text())
    cli("dotplot", *files, "-o", "all.html", "-o", "all.tsv")
    assert places(table("all.tsv")) == [("a.py:3-14", "lib/b.py:3-15")]
    cli("dotplot", *files[:2], *files[3:], "-w", "20", "-s", "20", "-o", "runs.tsv")
    assert "def merge(left" in table("runs.tsv")[0]["text"]


def test_two_files_that_are_the_same_are_no_self_plot(project):
    Path("a.py").write_text(Path("src/a.py").read_text())
    found = seqpat.dotplot(Path("a.py"), Path("src/a.py"), symbols="code").matches
    assert places(found) == [("a.py:1-16", "a.py:1-16")]


def test_search_finds_every_copy_of_even_a_short_query(project, cli):
    cli("search", "src/a.py:5-7", "src/lib", "src/a.py", "--symbols", "code", "-o", "hits.tsv")
    assert places(table("hits.tsv")) == [("a.py:5-7", "a.py:5-7"), ("a.py:5-7", "lib/b.py:5-7")]
    cli("search", "src/a.py", "src", "--symbols", "code", "-o", "hits.sam", code=2)
    cli("search", "src/a.py", "src", "--symbols", "code", "--max-hits", "1", "-o", "best.tsv")
    assert len(table("best.tsv")) == 1


def test_find_cuts_its_pattern_as_the_text_was(project):
    code = seqpat.read("src", symbols="code")
    assert seqpat.find("i<len( left )", code)["first_line"].tolist() == [5, 5]
    Path("a.txt").write_text("To be,\nor NOT to be")
    assert len(seqpat.find("Be; or not!", seqpat.read("a.txt", symbols="prose"))) == 1


def test_no_file_of_a_folder_is_written_over(project, cli):
    Path("src/notes.txt").write_text("my only notes")
    cli("repeats", "src", "--symbols", "prose", "-o", "src/notes.txt", code=2)
    assert Path("src/notes.txt").read_text() == "my only notes"


def common_length(a, b):
    row = [0] * (len(b) + 1)
    for x in a:
        old = row[:]
        for j, y in enumerate(b):
            row[j + 1] = old[j] + 1 if x == y else max(old[j + 1], row[j])
    return row[-1]


@pytest.mark.parametrize("seed", range(12))
def test_planted_prose_is_found_and_scored_fairly(seed, tmp_path):
    rng = random.Random(seed)
    a, b = ([f"w{rng.randrange(500)}" for _ in range(300)] for _ in "ab")
    start, size = rng.choice([0, 50, 200]), rng.randrange(60, 101)
    copy = a[start : start + size]
    for place in range(size - 15, 10, -17):
        copy[place : place + rng.randrange(3)] = ["new"] * rng.randrange(4)
    cut = rng.choice([0, 100, 300])
    b[cut:cut] = copy
    (tmp_path / "a.txt").write_text(" ".join(a))
    (tmp_path / "b.txt").write_text(",\n".join(b).upper())
    texts = seqpat.read(tmp_path, symbols="prose")
    (row,) = seqpat.repeat_pairs(texts)
    spans = [row[f"{side}_{key}"] for side in "ab" for key in ("start", "end")]
    assert spans == [start, start + size, cut, cut + len(copy)]
    assert 0 <= common_length(a[start : start + size], copy) - row["score"] <= 1
    for row in seqpat.repeat_pairs(texts, min_identity=1):
        assert a[row["a_start"] : row["a_end"]] == b[row["b_start"] : row["b_end"]]


def test_a_table_of_few_values_is_no_copy(tmp_path):
    values = random.Random(0).choices(["0", "0", "0", "1", "255"], k=5000)
    (tmp_path / "a.py").write_text(f"a = [{', '.join(values)}]")
    assert not len(seqpat.repeat_pairs(seqpat.read(tmp_path / "a.py", symbols="code")))


@pytest.mark.parametrize("text", ["a", "a b " * 5000, "a " * 5000, "a b c"])
def test_texts_with_nothing_to_copy(text, tmp_path):
    (tmp_path / "a.txt").write_text(text)
    texts = seqpat.read(tmp_path / "a.txt", symbols="prose")
    assert "Copied passages: 0" in str(seqpat.summarize_repeats(texts))
    assert len(seqpat.search(texts, texts)) == (len(text) < 10)
