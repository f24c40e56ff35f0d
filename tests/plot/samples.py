"""A small result for each kind of figure."""

from functools import cache

import numpy as np

import seqpat
from benchmarks.datasets import DATA

RNG = np.random.default_rng(0)


def dna(length, shares=None):
    return "".join(RNG.choice(list("ACGT"), length, p=shares))


GLOBINS = seqpat.read(DATA / "globins.fa")
READS = {f"r{k}": dna(30) + "TGACGTCATG" + dna(20 + k) + "CCCGGTTAAG" for k in range(30)}
ISLAND = dna(6000) + dna(600, [0.05, 0.45, 0.45, 0.05]) + dna(3000)
LABELS = list("abc") * 10
ROWS = RNG.normal(size=(30, 3)) + np.tile(2 * np.eye(3), (10, 1))
MODEL = seqpat.HMM(
    start=[0.5, 0.5],
    transitions=[[0.9, 0.1], [0.2, 0.8]],
    emissions=[[0.5, 0.5], [0.1, 0.9]],
    alphabet="bits",
)
REPEATED = dna(300) + "CAG" * 40 + dna(300)

MAKERS = {
    "dotplot": lambda: seqpat.dotplot(REPEATED),
    "matches": lambda: sample("dotplot").matches,
    "comparison": lambda: seqpat.compare(ISLAND, ISLAND[3000:] + ISLAND[:3000], ISLAND[500:]),
    "alignment": lambda: seqpat.align(GLOBINS[0], GLOBINS[3]),
    "distances": lambda: seqpat.distances(GLOBINS),
    "tree": lambda: seqpat.cluster(GLOBINS, clusters=3, method="average"),
    "medoids": lambda: seqpat.cluster(GLOBINS, clusters=3),
    "kmeans": lambda: seqpat.cluster(GLOBINS, clusters=3, method="kmeans"),
    "greedy": lambda: seqpat.cluster(GLOBINS, identity=0.6),
    "segments": lambda: seqpat.segment(ISLAND),
    "deviations": lambda: seqpat.deviations(ISLAND),
    "discovery": lambda: seqpat.discover(READS, motifs=2, effort=0.2),
    "motif": lambda: seqpat.Motif([[9, 0, 1, 0], [0, 5, 5, 0]]),
    "hits": lambda: seqpat.find("TGACGTC", READS, mismatches=2),
    "outliers": lambda: seqpat.outliers(READS | {"odd": "AT" * 40}),
    "associations": lambda: seqpat.associate(seqpat.sequence(["to", "be", "or", "not"] * 30)),
    "features": lambda: seqpat.features(GLOBINS),
    "model": lambda: MODEL,
    "fit": lambda: seqpat.hmm.train("0011" * 50, restarts=1, iterations=3),
    "path": lambda: MODEL.sample(200, count=2),
    "validation": lambda: seqpat.cross_validate(ROWS, LABELS, methods=["knn", "bayes"], folds=3),
    "confusion": lambda: sample("validation").confusions["knn"],
    "matching": lambda: seqpat.evaluate_matcher(ROWS, LABELS),
    "repeats": lambda: seqpat.summarize_repeats(REPEATED),
}


@cache
def sample(name):
    return MAKERS[name]()
