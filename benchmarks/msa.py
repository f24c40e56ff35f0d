"""Multiple alignment, on one core: a call against each peer's call or command.

Protein families are balifam's, scored on their references' core columns: Q is the share of true
pairs that are kept, and TC that of whole columns. Settings were chosen on every other family in
the order of their names, from the first. These figures are from the rest.
"""

import io
import subprocess
import tarfile
import time

import numpy as np

import seqpat
from benchmarks.datasets import dataset, program
from benchmarks.evolved import accuracy, evolve
from benchmarks.harness import SCRATCH


def _rows(text):
    parts = (part.partition("\n") for part in text.split(">")[1:])
    return {name.split()[0]: "".join(body.split()) for name, _, body in parts}


def _letters(row):
    return np.flatnonzero(~np.isin(np.frombuffer(row.encode(), np.uint8), list(b"-.")))


def _families(folder):
    """The texts, the letters that count, and their true columns."""
    with tarfile.open(dataset("balifam.tar.xz")) as archive:
        files = {
            each.name: io.TextIOWrapper(archive.extractfile(each)).read()
            for each in archive
            if each.isfile()
        }
    names = sorted(path.split("/")[-1][:-3] for path in files if "/small/in/" in path)
    for name in names[1::2]:
        if text := files.get(f"balifam/{folder}/in/{name}.fa"):
            rows = _rows(text)
            true = _rows(next(v for k, v in files.items() if f"/{folder}/ref/{name}" in k))
            starts = dict(zip(rows, np.cumsum([0, *map(len, rows.values())]), strict=False))
            counted, columns = [], []
            for key, row in true.items():
                core = np.array([row[k].isupper() for k in _letters(row)])
                counted += list(starts[key] + np.flatnonzero(core))
                columns += list(_letters(row)[core])
            yield list(rows.values()), counted, np.array(columns)


def _ours(threads):
    def run(texts):
        return seqpat.msa(texts, confidence=False, threads=threads).columns

    return run


def _famsa(texts):
    import pyfamsa

    given = [pyfamsa.Sequence(b"%d" % k, text.encode()) for k, text in enumerate(texts)]
    return {
        row.id.decode(): row.sequence.decode() for row in pyfamsa.Aligner(threads=1).align(given)
    }


def _kalign(texts):
    import kalign

    rows = kalign.align(texts, mode="fast", n_threads=1)
    return {str(k): row for k, row in enumerate(rows)}


def _command(name, *words):
    def run(texts):
        (path := SCRATCH / "family.fa").write_text(
            "".join(f">{k}\n{t}\n" for k, t in enumerate(texts))
        )
        done = subprocess.run([program(name), *words, path], capture_output=True, check=True)
        return _rows(done.stdout.decode())

    return run


def _compare(job, families, **peers):
    tools, ours = {"seqpat": _ours(1), "seqpat, two cores": _ours(2), **peers}, None
    for texts, *_ in families[:2]:
        tools["seqpat"](texts)
    for name, tool in tools.items():
        seconds, scores = 0, []
        for texts, counted, truth in families:
            start, found = time.perf_counter(), tool(texts)
            seconds += time.perf_counter() - start
            if isinstance(found, dict):
                found = np.concatenate([_letters(found[str(k)]) for k in range(len(texts))])
            scores.append(accuracy(found[counted], truth))
        ours, (q, tc) = ours or seconds, np.mean(scores, axis=0)
        figures = f"Q {q:.3f}, TC {tc:.3f} | {seconds:.2f} s ({seconds / ours:.2f}x)"
        print(f"{job} | {name} | {figures}", flush=True)


def bench_small():
    families = [each for each in _families("small") if len(each[0]) <= 40]
    muscle = _command("muscle", "-threads", "1", "-output", "/dev/stdout", "-align")
    _compare(f"{len(families)} families of up to 40", families, muscle=muscle)


def bench_large():
    for size in (1000, 10_000):
        families = list(_families(f"balifam{size}"))
        _compare(f"{len(families)} families of {size:,}", families, famsa=_famsa, kalign=_kalign)


def bench_dna():
    """Members, bases, and substitutions a site from the root."""
    rng, mafft = np.random.default_rng(17), _command("mafft", "--quiet")
    for size in (
        (10, 800, 0.2),
        (50, 1200, 0.05),
        (50, 1200, 0.3),
        (300, 1000, 0.15),
        (15, 6000, 0.2),
        (30, 12_000, 0.03),
    ):
        texts, truth = evolve(rng, *size)
        _compare(f"DNA {size}", [(texts, slice(None), truth)], mafft=mafft)


def bench_growth():
    rng = np.random.default_rng(17)
    for size in (100, 30_000, 0.02), (100, 16_500, 0.15), (10_000, 150, 0.2), (100_000, 150, 0.2):
        texts, truth = evolve(rng, *size)
        _compare(f"DNA {size}", [(texts, slice(None), truth)])
