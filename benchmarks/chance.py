"""How often the mining commands report something where there is nothing.

The methods were chosen on simulations like these, with other seeds and sizes.
"""

import numpy as np

import seqpat
from benchmarks.datasets import packaged
from seqpat import DNA, PROTEIN
from seqpat.mining import associate, deviations, discover, outliers, segment
from tests.mining import naive, nulls

_SHAPES = (50, 4), (400, 2), (500, 5), (150, 30)


def _report(title, calls):
    calls = np.array(list(calls), bool)
    print(f"{title}: {calls.sum(axis=0)} of {len(calls)}", flush=True)


def _flags(records, normal):
    return [outliers(records, normal=known)["outlier"].any() for known in (None, normal)]


def bench_false_outlier_rows():
    """Runs with a call, without and with `normal`. One in 20 is allowed."""
    rng = np.random.default_rng(1001)
    for title, draw in nulls.TABLES.items():
        tables = (draw(rng, (2 * rows, width)) for rows, width in _SHAPES for _ in range(25))
        _report(title, (_flags(*np.split(table, 2)) for table in tables))


def bench_true_outlier_rows():
    """Runs in which one row of 300 by 5 is called, if one of its cells has this value."""
    rng = np.random.default_rng(1002)
    for title, value in (("normal", 10), ("normal", 20), ("exponential", 40), ("lognormal", 500)):
        tables = nulls.TABLES[title](rng, (20, 2, 300, 5))
        tables[:, 0, 0, 0] = value
        calls = ([outliers(a, normal=n)["outlier"][0] for n in (None, b)] for a, b in tables)
        _report(f"{value} in {title}", calls)


def bench_false_outlier_sequences():
    """As for rows. Real records have true outliers, so they are only compared with their like."""
    rng = np.random.default_rng(1003)
    _report(
        "contigs", (_flags(nulls.contigs(rng, 150), nulls.contigs(rng, 150)) for _ in range(40))
    )
    for key in ("proteins", "16s"):
        records = seqpat.read(packaged(key))
        halves = (map(records.select, rng.choice(len(records), (2, 150), False)) for _ in range(40))
        _report(key, (outliers(a, normal=b)["outlier"].any() for a, b in halves))


def bench_false_deviations():
    """One run in 100 is allowed."""
    rng, size = np.random.default_rng(1024), 500_000

    def genome(gc, skew=0):
        return naive.as_set([nulls.dna(rng, gc, skew)])

    for title, draw in {
        "2% over 5 kb": lambda: nulls.drifting_dna(rng, size, 0.02, 5000),
        "2% over 5 kb, 1 Mb": lambda: nulls.drifting_dna(rng, 2 * size, 0.02, 5000),
        "5% over 20 kb, 1 Mb": lambda: nulls.drifting_dna(rng, 2 * size, 0.05, 20_000),
        "3% over 200 kb": lambda: nulls.drifting_dna(rng, size, 0.03, 200_000),
        "GC skew": lambda: genome(np.full(size, 0.5), 0.1 * nulls.drift(rng, size, 10_000)[0]),
        "isochores": lambda: genome(rng.normal(0.42, 0.04, 15).repeat(rng.integers(1e4, 9e4, 15))),
        "records": lambda: naive.as_set(
            nulls.dna(rng, np.full(rng.integers(3000, 30_000), gc))
            for gc in rng.normal(0.45, 0.02, 30)
        ),
        "6 events": lambda: nulls.drifting_stream(rng, 40_000, 6, 1000),
        "30 events": lambda: nulls.drifting_stream(rng, 40_000, 30, 1000),
    }.items():
        _report(title, (len(deviations(draw())) for _ in range(50)))


def bench_false_segments():
    """One run in 100 is allowed."""
    rng = np.random.default_rng(1005)
    for symbols, evenness in ((4, 0.5), (6, 0.1), (12, 0.2), (30, 0.1)):
        streams = (nulls.markov_stream(rng, 30_000, symbols, evenness) for _ in range(50))
        _report(f"Markov chains of {symbols}", (len(segment(each)) > 1 for each in streams))


def bench_false_family_findings():
    """Runs with a motif, and with links by `together`, `follows` and the family as a label."""
    rng, labels = np.random.default_rng(1006), np.arange(45) < 15

    def findings(records):
        links = (associate(records, **how) for how in ({}, {"by": "follows"}, {"labels": labels}))
        return len(discover(records, effort=0.2)), *map(len, links)

    for alphabet in (DNA, PROTEIN):
        for rate in (0.05, 0.15):
            sets = (nulls.with_a_family(rng, alphabet, rate) for _ in range(10))
            _report(f"{alphabet.name}, {rate:.0%} from the ancestor", map(findings, sets))
