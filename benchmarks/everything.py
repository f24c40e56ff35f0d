"""Every command and its Python call, on a small input, a large one, and ten times that.

A command starts Python, reads, computes and writes. A call gets its sequences and tables already
read, and writes nothing unless its command draws. Growth is the call's time at ten times the size
over its time at the large one, so linear work gives 10. Peak memory is the command's.
"""

import subprocess
import sys
from functools import cache, partial
from types import SimpleNamespace

import seqpat as sp
from benchmarks import generated as made
from benchmarks.harness import SCRATCH, SEQPAT, seconds, show
from seqpat import encoders
from seqpat.evaluation import Confusion, auc
from seqpat.hmm import train

K, M = 1000, 1_000_000
_PATTERN = "TTGACAN{15,19}TATAAT"
_PROBE = "GATTACACCGGTTAAGCTCA"

# A child's peak memory starts at its parent's, so a small process starts each command.
_LAUNCHER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, file=sys.stderr)
sys.exit(status != 0)"""


def _field(records, key):
    return [text.partition(f"{key}=")[2].split()[0] for text in records.descriptions]


def _drawn(axes):
    sp.plot.save(axes, SCRATCH / "out.png")


def _each(encode):
    return lambda d: list(map(encode, d.pictures))


def _classify(d):
    return sp.classify(d.b, d.a, _field(d.a, "label"))


@cache
def _cpg():
    return sp.HMM.load("cpg")


# The command, its input, the small and the large size, and the call.
# fmt: off
COMPARE = [
    ("dotplot {a} {b} -o out.tsv", made.bases, 10 * K, 100 * K,
        lambda d: sp.dotplot(d.a, d.b).matches),
    ("dotplot {a} {b} -o out.png", made.bases, 10 * K, 100 * K,
        lambda d: _drawn(sp.plot.dotplot(sp.dotplot(d.a, d.b)))),
    ("compare {a} {b} -o out.paf", made.bases, 100 * K, 1000 * K,
        lambda d: sp.compare(d.a, d.b).blocks),
    ("align {a} {b}", made.bases, K, 4 * K, lambda d: sp.align(d.a, d.b)),
    ("msa {a}", made.proteins, 20, 100, lambda d: sp.msa(d.a, confidence=False)),
    ("msa {a} --trim", made.genes, 20, 100, lambda d: sp.msa(d.a, trim=True)),
    ("tree {a}", made.genes, 20, 100, lambda d: sp.tree(d.a)),
    ("search {b} {a}", made.proteins, 20, 100, lambda d: sp.search(d.b, d.a)),
    ("distance {a} --metric edit", made.genes, 20, 100, lambda d: sp.distances(d.a, metric="edit")),
    ("distance {a} --metric mash --nearest 1", made.genes, 20, 300,
        lambda d: sp.nearest(d.a, metric="mash")),
]
FIND = [
    ("find {primers} {a} --mismatches 2", made.bases, 10 * K, M,
        lambda d: sp.find(d.primers, d.a, mismatches=2)),
    ("find {probe} {a} --edits 3", made.bases, 10 * K, M, lambda d: sp.find(_PROBE, d.a, edits=3)),
    ("find {pattern} {a}", made.bases, 10 * K, M, lambda d: sp.find(_PATTERN, d.a)),
    ("repeats {a} -o out.png", made.repetitive, 20 * K, 30 * K,
        lambda d: _drawn(sp.plot.repeats(sp.summarize_repeats(d.a)))),
    ("repeats tandem {a}", made.repetitive, 20 * K, M, lambda d: sp.tandem_repeats(d.a)),
    ("repeats pairs {a}", made.repetitive, 20 * K, 30 * K, lambda d: sp.repeat_pairs(d.a)),
    ("repeats phrases {log} --symbols words", made.words, K, 200 * K,
        lambda d: sp.repeated_phrases(d.log)),
]
LEARN = [
    ("hmm train {a} --iterations 20", made.repetitive, 20 * K, 50 * K,
        lambda d: train(d.a, states=2, iterations=20)),
    ("hmm decode {a} -m cpg", made.repetitive, 20 * K, M, lambda d: _cpg().viterbi(d.a).segments),
    ("hmm score {a} -m cpg", made.repetitive, 20 * K, M, lambda d: _cpg().scores(d.a)),
    ("hmm sample -m cpg --length {size}", made.bases, 10 * K, M, lambda d: _cpg().sample(d.size)),
    ("hmm show -m cpg -o out.png", made.bases, 10 * K, None,
        lambda _: _drawn(sp.plot.hmm(_cpg()))),
    ("classify {b} --train {a}", made.genes, 20, 300, _classify),
    ("classify {b} --train {a}", made.proteins, 20, 100, _classify),
    ("classify {asked} --train {known} -k 5", made.rows, 100, 10 * K,
        lambda d: sp.classify(d.asked, d.known, d.truth, k=5)),
    ("regress {b} --train {a} --label-field value", made.genes, 20, 100,
        lambda d: sp.regress(d.b, d.a, list(map(float, _field(d.a, "value"))))),
    ("evaluate classifiers {a} --method knn", made.genes, 20, 100,
        lambda d: sp.cross_validate(d.a, _field(d.a, "label"), methods="knn")),
    ("evaluate matcher {a} --metric mash", made.genes, 20, 100,
        lambda d: sp.evaluate_matcher(d.a, _field(d.a, "label"), metric="mash").summary()),
    ("evaluate predictions {answers} --labels {known}", made.rows, 100, 10 * K,
        lambda d: Confusion.of(d.truth, d.answers).by_class()),
    ("evaluate scores {scores} --genuine 1", made.rows, 100, 10 * K,
        lambda d: auc(d.known.values[:, 1], [label != "0" for label in d.truth])),
]
MINE = [
    ("features {a} --pca 3", made.genes, 20, K, lambda d: sp.features(d.a, pca=3)),
    ("cluster {a} --identity 0.9", made.genes, 20, 300, lambda d: sp.cluster(d.a, identity=0.9)),
    ("outliers {a}", made.genes, 20, 300, lambda d: sp.outliers(d.a)),
    ("deviations {a}", made.repetitive, 20 * K, M, lambda d: sp.deviations(d.a)),
    ("segment {a}", made.repetitive, 20 * K, 100 * K, lambda d: sp.segment(d.a)),
    ("discover {a}", made.sites, 10, 20, lambda d: sp.discover(d.a)),
    ("associate {a}", made.repetitive, 20 * K, 100 * K, lambda d: sp.associate(d.a)),
]
FILES = [
    ("info {a}", made.genes, 20, 3 * K, lambda d: sp.info(d.a)),
    ("convert {a} --unique", made.genes, 20, 3 * K, lambda d: sp.select(d.a, unique=True)),
    ("encode chain {pictures}", made.blobs, 1, 4, _each(encoders.trace_chains)),
    ("encode shape {pictures}", made.blobs, 1, 4, _each(encoders.measure_shape)),
    ("encode texture {pictures}", made.blobs, 1, 4, _each(encoders.measure_texture)),
    ("encode skin {pictures}", made.blobs, 1, 4, _each(encoders.find_skin)),
    ("encode flow {pictures}", made.blobs, 2, 4, lambda d: encoders.track_motion(d.pictures)),
    ("encode led {pictures}", made.displays, 1, 4, _each(encoders.read_led)),
    ("encode upc {pictures}", made.barcodes, 1, 4, _each(encoders.read_upc)),
    ("encode iris {pictures}", made.eyes, 1, 2, _each(encoders.read_iris)),
]
# fmt: on

_READERS = {
    "a": sp.read,
    "b": sp.read,
    "primers": sp.read_patterns,
    "log": partial(sp.read, symbols="words"),
    "known": sp.read_features,
    "asked": sp.read_features,
    "answers": lambda path: list(sp.read_labels(path).values()),
    "pictures": lambda folder: sorted(folder.iterdir()),
}


@cache
def _loaded(maker, size):
    files = maker(size)
    inputs = {role: read(files[role]) for role, read in _READERS.items() if role in files}
    if "known" in files:
        inputs["truth"] = list(sp.read_labels(files["known"]).values())
    return SimpleNamespace(size=size, **inputs)


def _run(words):
    """The time and the peak megabytes of a command's first run that compiles nothing."""
    launch = sys.executable, "-IS", "-c", _LAUNCHER, SEQPAT, *words
    for _ in range(2):
        with (SCRATCH / "out").open("wb") as output:
            done = subprocess.run(
                launch, cwd=SCRATCH, stdout=output, stderr=subprocess.PIPE, text=True, check=False
            )
        if done.returncode:
            raise RuntimeError(f"{words} failed: {done.stderr[-500:]}")
        if "compiling" not in done.stderr:
            break
    return tuple(map(float, done.stderr.split()[-2:]))


def measure(line, maker, small, large, call):
    """One row of the table."""
    sizes, runs, calls = [small, large, 10 * large] if large else [small], [], []
    for size in sizes:
        values = {"size": size, "probe": _PROBE, "pattern": _PATTERN, **maker(size)}
        runs.append(_run([word.format(**values) for word in line.split()]))
        timed = partial(call, _loaded(maker, size))
        if size in (small, large):
            timed()  # imports what this size needs
        calls.append(seconds(timed, 0.1))
    cells = (
        "`" + line.format_map({key: key.upper() for key in values}) + "`",
        " / ".join(f"{size:,}" for size in sizes) + f" {maker.__name__}" if large else "",
        " / ".join(show(time) for time, _ in runs),
        " / ".join(f"{peak:,.0f}" for _, peak in runs),
        " / ".join(map(show, calls)),
        f"{calls[2] / calls[1]:.1f}" if large else "",
    )
    return f"| {' | '.join(cells)} |"


def _table(rows):
    print(
        "| Command | Sizes | Whole command | Peak MB | Python call | Growth |\n" + "|---" * 6 + "|"
    )
    for row in rows:
        print(measure(*row), flush=True)


bench_compare, bench_find, bench_learn, bench_mine, bench_files = (
    partial(_table, rows) for rows in (COMPARE, FIND, LEARN, MINE, FILES)
)
