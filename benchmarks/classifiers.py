"""Classifiers on public data: accuracy, calibration and time, beside SINTAX and scikit-learn."""

from functools import cache, partial

import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare
from seqpat.classifiers import classify, cross_validate
from seqpat.classifiers.training_data import fragments
from seqpat.compute import default_threads
from seqpat.io.features import read_features
from seqpat.io.labels import labels_of


@cache
def genes():
    records = seqpat.read(packaged("16s"))
    return records, labels_of(records, field="-1")


def _windows(rows):
    texts, labels = zip(*rows, strict=True)
    return seqpat.sequences(list(texts)), np.array(labels, object)


def splice():
    lines = dataset("uci/splice.arff").read_text().partition("@data")[2].split()
    rows = (line.split(",") for line in lines if "," in line)
    return _windows(("".join(row[1:-1]), row[-1]) for row in rows)


def promoters():
    lines = dataset("uci/promoters.data").read_text().strip().splitlines()
    return _windows((line.split()[-1], line[0]) for line in lines)


def _split(seed):
    """Queries, their genera, training records and theirs. The method was designed on seed 1's."""
    records, labels = genes()
    test, train = np.split(
        np.random.default_rng(seed).permutation(len(records)), [len(records) // 5]
    )
    return records.select(test), labels[test], records.select(train), labels[train]


def _saved(name, records, labels=None):
    tags = [""] * len(records) if labels is None else [f";tax=g:{g};" for g in labels]
    rows = zip(records, tags, strict=True)
    (SCRATCH / name).write_text(
        "".join(f">{r.name}{tag.replace(' ', '_')}\n{str(r).upper()}\n" for r, tag in rows)
    )
    return name


def _sintax(queries, train, labels):
    files = "--sintax", _saved("queries.fa", queries), "--db", _saved("train.fa", train, labels)
    return command(
        program("vsearch"),
        *files,
        "--tabbedout",
        "sintax.tsv",
        "--randseed",
        1,
        "--threads",
        default_threads(),
    )


def _sintax_answers(queries, train, labels):
    _sintax(queries, train, labels)()
    cells = dict(line.split("\t")[:2] for line in (SCRATCH / "sintax.tsv").read_text().splitlines())
    pairs = [(cells[name] or "g:(0)")[2:-1].rpartition("(")[::2] for name in queries.names]
    return np.array([p[0].replace("_", " ") for p in pairs]), np.array([float(p[1]) for p in pairs])


def _novel_named(answers, confidence, truth, known, recall):
    """The share of novel genera named at the highest cut-off that keeps this recall."""
    right = np.sort(confidence[known & (answers == truth)])[::-1]
    wanted = int(np.ceil(recall * known.sum()))
    return (confidence[~known] >= right[wanted - 1]).mean() if wanted <= len(right) else np.nan


def _calibration_error(right, confidence):
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, right - confidence)).sum() / len(right)


def bench_genus(seeds=(1, 2, 3, 4, 5)):
    """80/20 splits. Accuracy is over the genera present in training; the others are novel.

    The method was designed inside the training part of split 1, so only that split's test genes are
    wholly unseen by the design. Fragments are random stretches of the test genes. Calibration error
    is the mean gap between confidence and accuracy in ten bins, over all queries, in points.
    """
    for length in (0, 400, 250):
        rows = {"seqpat": [], "SINTAX": []}
        for seed in seeds:
            queries, truth, *training = _split(seed)
            if length:
                queries = fragments(queries, np.arange(len(queries)), length, seed + 100)
            ours, known = classify(queries, *training), np.isin(truth, training[1])
            found = (ours["label"], ours["confidence"]), _sintax_answers(queries, *training)
            for row, (answers, sure) in zip(rows.values(), found, strict=True):
                novel = [_novel_named(answers, sure, truth, known, r) for r in (0.6, 0.75, 0.85)]
                right = answers == truth
                row.append([right[known].mean(), _calibration_error(right, sure), *novel])
        for name, row in rows.items():
            accuracy, error, *novel = 100 * np.mean(row, axis=0)
            each = " ".join(f"{100 * split[0]:.1f}" for split in row)
            print(
                f"{length or 'whole'} | {name} {accuracy:.1f}% ({each}) | "
                f"calibration error {error:.1f} | "
                f"novel genera named at 60, 75, 85% recall: {np.round(novel, 1)}"
            )


def bench_sintax():
    """With training and calibration, and on both strands. SINTAX's is one strand, as a command."""
    queries, _, train, labels = _split(2)
    for length in (0, 250):
        asked = fragments(queries, np.arange(len(queries)), length, 0) if length else queries
        peer, job = {"SINTAX": _sintax(asked, train, labels)}, f"1,036 of {length or 'full'} length"
        compare(f"{job}, in process", partial(classify, asked, train, labels), peer)
        whole = command(
            SEQPAT, "classify", "queries.fa", "--train", "train.fa", "--label-field", -1
        )
        compare(f"{job}, command", whole, peer)


def bench_sites():
    """Duplicates share a fold. The constants of `sites` were chosen on half of the splice set.

    The promoters prompted that method, but set none of its constants.
    """
    for name, data, folds in (("splice", splice(), 10), ("promoters", promoters(), None)):
        found = cross_validate(*data, methods=["auto", "bayes", "knn"], folds=folds).summary()
        rows = zip(found["method"], found["errors"], found["accuracy"], strict=True)
        print(name, *(f"| {method} {errors} errors, {share:.1%}" for method, errors, share in rows))


def bench_tables():
    """Five folds of the skin pixels; then k-NN from training to labels."""
    from sklearn.neighbors import KNeighborsClassifier

    table = read_features(dataset("uci/skin.csv.gz"))
    labels = labels_of(table)
    found = cross_validate(table, labels, methods=["bayes", "gaussian"], folds=5).summary()
    print(*(f"{m} {a:.2%}" for m, a in zip(found["method"], found["accuracy"], strict=True)))
    known, asked, truth = table.values[::2], table.values[1::10], labels[::2].astype(int)
    peer = KNeighborsClassifier(n_jobs=default_threads())
    ours = partial(seqpat.classifiers.SequenceClassifier, "knn", k=5)
    compare(
        "5-NN, 24,506 against 122,529 pixels",
        lambda: ours().fit(known, truth).predict(asked),
        {"scikit-learn": lambda: peer.fit(known, truth).predict(asked)},
    )
