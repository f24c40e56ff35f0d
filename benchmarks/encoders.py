"""Chain codes, shape rows, skin and optical flow: accuracy on public data, and speed."""

import time
from functools import cache, partial
from zipfile import ZipFile

import numpy as np
from PIL import Image

import seqpat
from benchmarks.datasets import dataset
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, show
from seqpat.encoders import (
    find_skin,
    measure_shape,
    measure_texture,
    optical_flow,
    read_flo,
    read_picture,
    trace_chains,
)
from seqpat.io.features import read_features


@cache
def mpeg7():
    with ZipFile(dataset("mpeg7.zip")) as archive:
        archive.extractall(SCRATCH / "mpeg7")
    return SCRATCH / "mpeg7"


def once(job, call):
    start = time.perf_counter()
    result = call()
    print(f"{job} | {show(time.perf_counter() - start)}", flush=True)
    return result


def report_retrieval(names, table):
    """Every query meets all 1,400. Settings were chosen on alternate classes, among themselves."""
    labels = np.array([name.rsplit("-", 1)[0].lower() for name in names])
    np.fill_diagonal(table, -1)
    hits = labels[np.argsort(table, axis=1, kind="stable")[:, :40]] == labels[:, None]
    tuning = np.isin(labels, np.unique(labels)[::2])
    for part, rows in (("all", hits), ("tuning", hits[tuning]), ("held-out", hits[~tuning])):
        bullseye = rows.sum(axis=1).mean() / 20
        print(f"{part} classes | 1-NN {rows[:, 1].mean():.2%} | bullseye {bullseye:.2%}")


def bench_chain():
    once("encode chain, MPEG-7", command(SEQPAT, "encode", "chain", mpeg7(), "-o", "chains.fa"))
    once("distance, all against all", command(SEQPAT, "distance", "chains.fa", "-o", "chains.tsv"))
    table = read_features(SCRATCH / "chains.tsv")
    report_retrieval(table.names, table.values.copy())


def bench_shape():
    words = "encode", "shape", mpeg7(), "--invariant", "-o", "shapes.tsv"
    once("encode shape, MPEG-7", command(SEQPAT, *words))
    rows = read_features(SCRATCH / "shapes.tsv")
    report_retrieval(rows.names, seqpat.distances(rows))


def bench_flow():
    """One thread, beside scikit-image's TV-L1 with its defaults, which is timed once.

    The settings were chosen on synthetic scenes and scikit-image's motorcycle pair, not on these.
    """
    from skimage.registration import optical_flow_tvl1

    errors = []
    for folder in sorted(dataset("flow").iterdir()):
        a, b = (read_picture(folder / f"frame{k}.png").grey for k in (10, 11))
        start = time.perf_counter()
        theirs = np.dstack(optical_flow_tvl1(a, b)[::-1])
        peers, true = {"TV-L1": time.perf_counter() - start}, read_flo(folder / "flow10.flo")
        pair = [np.nanmean(np.linalg.norm(f - true, axis=2)) for f in (optical_flow(a, b), theirs)]
        note = "end-point error {:.3f} against {:.3f}".format(*pair)
        compare(folder.name, partial(optical_flow, a, b), peers, note=note, budget=0.3)
        errors.append(pair)
    print("mean end-point error | seqpat {:.3f} | TV-L1 {:.3f}".format(*np.mean(errors, axis=0)))
    words = "encode", "flow", folder / "frame10.png", folder / "frame11.png", "-o", "a.flo"
    compare(f"{folder.name}, the command", command(SEQPAT, *words), budget=1)


def bench_sizes():
    from skimage import data

    calls = {"chain": trace_chains, "shape": measure_shape, "texture": measure_texture}
    for side in (512, 3500):
        horse, path = Image.fromarray(data.horse()).convert("RGB"), SCRATCH / "picture.jpg"
        for kind, call in (*calls.items(), ("skin", find_skin)):
            image = horse if kind in ("chain", "shape") else Image.fromarray(data.astronaut())
            image.resize((side, side)).save(path)
            compare(f"{kind}, {side} x {side}", partial(call, path), budget=0.3)
            once("  the command", command(SEQPAT, "encode", kind, path))
