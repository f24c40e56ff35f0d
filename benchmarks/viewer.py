"""The live viewer in headless Chromium, which shares the two cores with it.

A view is timed from a new address until it is drawn in full. Views lie at random: half of them
anywhere, and half on an alignment or the main diagonal.
"""

import os
import time
from contextlib import contextmanager

import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged
from benchmarks.genomes import generated
from benchmarks.harness import SCRATCH

VIEWS = 20


@contextmanager
def _page():
    from benchmarks.browsers import Page, chromium

    with chromium(SCRATCH) as driver:
        yield Page(driver, SCRATCH)


def _views(page, rng, span):
    lengths = np.array(page.run("return viewer.state.axes.map((axis) => axis.length)"))
    ends = page.run("return [...(viewer.source.overview?.ends ?? [])]")
    lines = np.reshape(ends, (-1, 2)) if ends else rng.random((VIEWS, 1)) * lengths
    for k in range(VIEWS):
        centre = rng.choice(lines) if k % 2 else rng.random(2) * lengths
        sides = np.minimum(span - k, lengths)
        firsts = np.clip(centre - sides / 2, 0, lengths - sides).astype(int)
        yield ",".join(
            f"{key}={a + 1}-{a + n}" for key, a, n in zip("xy", firsts, sides, strict=True)
        )


def _time_views(job, paths, spans):
    from benchmarks.browsers import serving

    start, rng = time.perf_counter(), np.random.default_rng(16)
    with _page() as page, serving(*paths) as address:
        page.open(address)
        print(f"{job} | the whole plot {time.perf_counter() - start:.1f} s after the start")
        for span in spans:
            times, kinds = [], set()
            for view in _views(page, rng, span):
                times.append(page.seconds_for(view))
                kinds.add(page.text("status").split(":")[0].strip("."))
            figures = f"median {np.median(times):.2f} s, slowest {max(times):.2f} s"
            print(f"  {span:,} a side | {figures} | {', '.join(sorted(kinds))}", flush=True)


def bench_bacteria():
    spans = 1000, 100_000, 160_000, 500_000, 1_500_000, 4_000_000
    _time_views("E. coli MG1655, DH1", [packaged("mg1655"), packaged("dh1")], spans)
    _time_views("E. coli, V. cholerae", [packaged("mg1655"), packaged("cholerae_biovar")], spans)


def bench_centromere():
    _time_views("chr8 centromere", [dataset("chr8_centromere.fa.gz")], [20_000, 100_000, 1_000_000])


def bench_three_gigabases():
    """It takes 6 GB of disk and 10 GB of memory. $SEQPAT_PAIR names a pair made before."""
    prefix = os.environ.get("SEQPAT_PAIR") or generated(3000, 0.02)
    spans = 1000, 100_000, 1_500_000, 30_000_000, 100_000_000, 1_000_000_000
    _time_views("generated, 3 Gb", [f"{prefix}.a.fa", f"{prefix}.b.fa"], spans)


def bench_page():
    a, b = (seqpat.read(packaged(key)) for key in ("mg1655", "dh1"))
    path, plot = SCRATCH / "page.html", seqpat.dotplot(a, b, window=15, stringency=15)
    seqpat.write(plot, path)
    pan_for_120_frames = """
        const { viewer } = document.querySelector('#viewer'), done = arguments[0];
        viewer.zoom(4, viewer.figure.centre);
        (async () => {
            const start = performance.now();
            for (let k = 0; k < 120; k++) {
                viewer.pan([k % 2 ? 5 : -5, 0]);
                await new Promise(requestAnimationFrame);
            }
            done([viewer.source.runs.count, 120000 / (performance.now() - start)]);
        })();"""
    with _page() as page:
        runs, rate = page.open(path.as_uri()).driver.execute_async_script(pan_for_120_frames)
    size = path.stat().st_size / 1e6
    print(f"panning {runs:,} runs | {rate:.0f} frames a second, a page of {size:.1f} MB")
