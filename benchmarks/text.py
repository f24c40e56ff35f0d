"""Copied code beside jscpd, and copied prose.

The rules for a passage were chosen on Python's standard library and on the licences of Debian, so
copies are planted in other texts: scikit-learn's source and the prose of its docstrings.
"""

import ast
import json
import random
import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import seqpat
from benchmarks.datasets import program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare

COPIES, ENOUGH = 200, 0.8  # a copy is found if one passage spans so much of it
BLOCKS = ast.FunctionDef, ast.If, ast.For, ast.While, ast.With, ast.Try


def python_files(top, name, left_out=()):
    """A folder of nothing else, so that each program reads the same."""
    folder, left_out = SCRATCH / name, {"site-packages", *left_out}
    for path in Path(top).rglob("*.py"):
        if left_out.isdisjoint((inner := path.relative_to(top)).parts):
            (folder / inner).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / inner)
    return folder


def package(name):
    return python_files(Path(find_spec(name).origin).parent, name, ["tests"])


def jscpd(folder, *options):
    usual = "--skip-comments", "--max-size", "9mb", "--reporters", "json", "--output", SCRATCH
    return command(program("jscpd"), folder, *usual, *options)


def bench_library():
    for name, left_out in (("library", ["test", "tests", "idle_test"]), ("with its tests", [])):
        folder = python_files(sysconfig.get_path("stdlib"), name, left_out)
        size = sum(path.stat().st_size for path in folder.rglob("*.py")) / 1e6
        for ours, theirs in (((), ()), (["--rename"], ["--ignore-identifiers"])):
            run = command(SEQPAT, "repeats", "pairs", folder, "--symbols", "code", *ours)
            job = ", ".join([f"Python's {name}", f"{size:.0f} MB", *ours])
            compare(job, run, {"jscpd": jscpd(folder, *theirs)}, note=f"{run():,.0f} MB")
    query = f"{folder / 'bisect.py'}:19-50"
    compare("a function, in that", command(SEQPAT, "search", query, folder, "--symbols", "code"))
    two = folder / "bz2.py", folder / "lzma.py"
    compare("two files", command(SEQPAT, "repeats", *two, "--symbols", "code"))
    texts = seqpat.read(*two, symbols="code")
    compare("two files, in Python", lambda: seqpat.repeat_pairs(texts), note="once read")


def functions(folder):
    """Those of 12 to 60 lines, without their docstrings."""
    for path in sorted(folder.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef):
                node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
                if 12 <= len((text := ast.unparse(node)).splitlines()) <= 60:
                    yield text


def edited(rng, text, edits, rename):
    """Laid out anew, with statements added or dropped, and with other names for its variables."""
    tree = ast.parse(text)
    for _ in range(edits):
        body = rng.choice([node for node in ast.walk(tree) if isinstance(node, BLOCKS)]).body
        place = rng.randrange(len(body))
        if rng.random() < 0.5 and len(body) > 1 and not isinstance(body[place], BLOCKS):
            del body[place]
        else:
            body.insert(place, ast.parse(f"log.debug('step', count + {rng.randrange(999)})"))
    if rename:
        nodes = list(ast.walk(tree))
        own = {node.arg for node in nodes if isinstance(node, ast.arg)}
        own |= {node.id for node in nodes if isinstance(getattr(node, "ctx", 0), ast.Store)
                and isinstance(node, ast.Name)}  # fmt: skip
        for node in nodes:
            for key in ("id", "arg"):
                if getattr(node, key, None) in own and not isinstance(node, ast.keyword):
                    setattr(node, key, f"my_{getattr(node, key)}")
    return ast.unparse(tree)


def recall(sizes, places):
    """`places` are a file's name, a first line and a last one."""
    found = {name for name, a, b in places if b - a + 1 >= ENOUGH * sizes.get(name, 1e9)}
    return f"{len(found) / len(sizes):.1%}"


def own_places(texts):
    rows = seqpat.repeat_pairs(texts)
    keys = "name", "first_line", "last_line"
    return [tuple(row[f"{side}_{key}"] for key in keys) for row in rows for side in "ab"]


def jscpd_places(folder, *options):
    jscpd(folder, "--max-gap-lines", 3, *options)()
    pairs = json.loads((SCRATCH / "jscpd-report.json").read_text())["duplicates"]
    sides = (pair[side] for pair in pairs for side in ("firstFile", "secondFile"))
    return [(Path(side["name"]).name, side["start"], side["end"]) for side in sides]


def planted(folder, texts, suffix):
    for k, text in enumerate(texts):
        (folder / f"copy{k}{suffix}").write_text(text, "utf-8")
    return {f"copy{k}{suffix}": len(text.splitlines()) for k, text in enumerate(texts)}


def bench_code(name="sklearn"):
    folder, rng = package(name), random.Random(0)
    chosen = rng.sample(list(functions(folder)), COPIES)
    for edits, rename in ((0, False), (1, False), (3, False), (0, True), (3, True)):
        sizes = planted(folder, [edited(rng, text, edits, rename) for text in chosen], ".py")
        ours = own_places(seqpat.read(folder, symbols="code", rename=rename))
        theirs = jscpd_places(folder, *["--ignore-identifiers"] * rename)
        job = f"functions found whole, {edits} edits{', renamed' * rename}"
        print(f"{job} | seqpat {recall(sizes, ours)} | jscpd {recall(sizes, theirs)}", flush=True)


def bench_prose(name="sklearn"):
    trees = (ast.parse(path.read_bytes()) for path in sorted(package(name).rglob("*.py")))
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    text = "\n\n".join(filter(None, map(ast.get_docstring, nodes)))
    (folder := SCRATCH / "prose").mkdir()
    (folder / "all.txt").write_text(text, "utf-8")
    rng, words = random.Random(0), [word for word in text.split() if word.isalpha()]
    paragraphs = sorted({part for part in text.split("\n\n") if 40 <= len(part.split()) <= 120})
    chosen = rng.sample([part for part in paragraphs if ":" not in part and ">" not in part], 100)

    def reworded(word, share):
        ways = [word.upper()], [], [rng.choice(words)], [word, rng.choice(words)]
        return rng.choices(ways, [3 - 3 * share, share, share, share])[0]

    for share in (0, 0.05, 0.1, 0.2):
        texts = ["\n".join(w for x in part.split() for w in reworded(x, share)) for part in chosen]
        sizes = planted(folder, texts, ".txt")
        found = recall(sizes, own_places(seqpat.read(folder, symbols="prose")))
        print(f"paragraphs found whole, {share:.0%} of the words edited | seqpat {found}")
    run = command(SEQPAT, "repeats", "pairs", folder, "--symbols", "prose")
    compare(f"{len(text) / 1e6:.1f} MB of prose", run)
