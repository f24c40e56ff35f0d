import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged
from seqpat.io.labels import labels_of


def genes():
    records = seqpat.read(packaged("16s"))
    return records, labels_of(records, field="-1")


def _windows(rows):
    texts, labels = zip(*rows, strict=True)
    return seqpat.sequences(list(texts)), np.array(labels, object)


def splice():
    lines = dataset("uci/splice.arff").read_text().partition("@data")[2].split()
    return _windows(
        ("".join(row[1:-1]), row[-1]) for row in (line.split(",") for line in lines if "," in line)
    )


def promoters():
    lines = dataset("uci/promoters.data").read_text().strip().splitlines()
    return _windows((line.split()[-1], line[0]) for line in lines)
