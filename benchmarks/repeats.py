"""Tandem repeats beside TRF, exact pairs beside vmatch, and phrases in a large log.

TRF tries periods up to 500, and seqpat up to 20,000. The tandem settings were chosen on H. pylori
G27, V. cholerae O395, S. aureus COL, the other human records of EMBOSS's hum1.dat, and planted
arrays with other seeds; the rule for CRISPR arrays also on those of MG1655. The centromere, titin
and paxillin were looked at while the method was written, so they are no independent test.
"""

import subprocess
from functools import partial
from itertools import islice
from time import perf_counter

import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta, seconds
from seqpat.core.intervals import flags, in_buffer

TRF_OPTIONS = (2, 7, 7, 80, 10, 50, 500, "-h", "-ngs")
IDENTITIES = (0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0)


def trf_bases(sequences):
    """Whether TRF calls each base."""
    seqpat.write(sequences, path := SCRATCH / "trf.fa")
    words = map(str, (program("trf"), path, *TRF_OPTIONS))
    lines = subprocess.run(list(words), capture_output=True, text=True).stdout.splitlines()
    called, offset = np.zeros(len(sequences.codes), bool), 0
    for cells in map(str.split, lines):
        if cells[0].startswith("@"):
            offset = sequences.offsets[sequences.index(cells[0][1:])]
        else:
            called[offset + int(cells[0]) - 1 : offset + int(cells[1])] = True
    return called


def own_bases(sequences):
    found = seqpat.tandem_repeats(sequences)
    return flags(len(sequences.codes), *in_buffer(sequences, found))


def as_dna(codes):
    return seqpat.sequences({"made": seqpat.DNA.decode(np.asarray(codes, np.uint8))})


def mutated(rng, codes, identity):
    """A copy in which four changes in five are substitutions, and the rest indels of one base."""
    draws = rng.random(len(codes)) / max(1 - identity, 1e-12)
    copy = np.where(draws < 0.8, (codes + rng.integers(1, 4, len(codes))) % 4, codes)
    times = 1 - ((draws >= 0.8) & (draws < 0.9)) + ((draws >= 0.9) & (draws < 1))
    copy = np.repeat(copy, times)
    inserted = np.cumsum(times)[times == 2] - 1
    copy[inserted] = rng.integers(0, 4, len(inserted))
    return copy


def planted(rng, identity, count):
    """Random DNA with arrays of periods 1 to 500, and rows of their start, end and period."""
    parts, rows, length = [], [], 0
    for _ in range(count):
        period = int(np.exp(rng.uniform(0, np.log(500))))
        size = max(int(period * np.exp(rng.uniform(np.log(2), np.log(20)))), rng.integers(30, 120))
        array = mutated(rng, np.resize(rng.integers(0, 4, period), size), identity)
        parts += [rng.integers(0, 4, 1000), array]
        rows.append((length + 1000, length := length + 1000 + len(array), period))
    return as_dna(np.concatenate([*parts, rng.integers(0, 4, 1000)])), np.array(rows)


def crispr(rng, repeat, spacer, copies):
    """Nearly exact repeats around spacers whose lengths vary by a base."""
    unit, spacers = rng.integers(0, 4, repeat), spacer + rng.integers(-1, 2, copies)
    parts = [(mutated(rng, unit, 0.99), rng.integers(0, 4, length)) for length in spacers]
    return np.concatenate([*(part for both in parts for part in both), unit])


def recall(called, rows):
    """The share of the arrays that have at least half of their bases called."""
    return np.mean([called[start:end].mean() >= 0.5 for start, end, _ in rows])


def server_log(rng, size, *, stamped):
    """A log of `size` bytes: runs of routines, each a few of 500 messages.

    If `stamped`, each line also has a time, a user and a number, so that no two are the same.
    """
    words = [f"w{k}" for k in range(2000)]
    messages = [" ".join(rng.choice(words, rng.integers(3, 12))) for _ in range(500)]
    routines = [rng.choice(messages, rng.integers(1, 9)).tolist() for _ in range(300)]
    picks = (rng.zipf(1.3, size // 30) % len(routines)).tolist()
    lines = list(islice((line for pick in picks for line in routines[pick]), size // 25))
    if stamped:
        numbers = rng.integers(0, 100_000, size // 50).tolist()
        lines = [
            f"{k / 50:.2f} INFO {line} user=u{k * k % 307} took {number}"
            for k, (line, number) in enumerate(zip(lines, numbers, strict=False))
        ]
    return "\n".join(lines)[:size]


def _genomes():
    return {"MG1655": packaged("mg1655"), "BA000025": f"{packaged('human_embl')}:BA000025"}


def bench_tandem_speed():
    for name, source in _genomes().items():
        path = plain_fasta(source)
        sequences = seqpat.read(path)
        trf = {"TRF": seconds(command(program("trf"), path, *TRF_OPTIONS, ok=()))}
        compare(f"{name}, one core", partial(seqpat.tandem_repeats, sequences, threads=1), trf)
        compare(f"{name}, command", command(SEQPAT, "repeats", "tandem", path), trf)


def bench_tandem_centromere():
    path = dataset("chr8_centromere.fa.gz")
    found = seqpat.tandem_repeats(seqpat.read(path))
    row = np.argmax(found["score"])
    note = ", ".join(f"{key} {found[key][row]}" for key in ("period", "copies", "higher_order"))
    compare("chr8 centromere, command", command(SEQPAT, "repeats", "tandem", path), note=note)


def bench_tandem_coverage():
    """We also call periods over 500, arrays too short or worn for TRF, and adjacent Alus.

    The cut-off holds chance to one call in twenty, and so is stricter on a shuffle.
    At the genome's own cut-off, shuffles give more false bases than TRF's.
    """
    rng = np.random.default_rng(7)
    for name, source in _genomes().items():
        sequences = seqpat.read(source)
        own, theirs = own_bases(sequences), trf_bases(sequences)
        shuffles = [as_dna(rng.permutation(sequences.codes)) for _ in range(3)]
        false = [sum(call(s).sum() for s in shuffles) for call in (own_bases, trf_bases)]
        print(
            f"{name} | covers {own[theirs].mean():.1%} of TRF's {theirs.sum():,} bases, and calls "
            f"{own.sum():,} | in three shuffles: {false[0]:,} bases, TRF {false[1]:,}"
        )


def bench_tandem_recall():
    rng = np.random.default_rng(7)
    for identity in IDENTITIES:
        sequences, rows = planted(rng, identity, 300)
        own, theirs = (recall(call(sequences), rows) for call in (own_bases, trf_bases))
        print(f"planted at {identity:.0%} | seqpat recalls {own:.1%} | TRF {theirs:.1%}")


def bench_tandem_crispr():
    """Arrays of 3 to 50 spacers. One is right if it is one call, whose period is within 2."""
    rng, right, count = np.random.default_rng(7), 0, 300
    for _ in range(count):
        repeat, spacer = rng.integers(24, 41), rng.integers(28, 41)
        array = crispr(rng, repeat, spacer, int(np.exp(rng.uniform(np.log(3), np.log(51)))))
        flanks = rng.integers(0, 4, (2, 500))
        periods = seqpat.tandem_repeats(as_dna(np.hstack([flanks[0], array, flanks[1]])))["period"]
        periods = periods[periods > 12]
        right += len(periods) == 1 and abs(periods[0] - repeat - spacer) <= 2
    print(f"planted CRISPR arrays | {right / count:.1%} are one call of the right period")


def bench_pairs():
    path = plain_fasta(packaged("mg1655"))
    index = command(program("mkvtree"), "-db", path, "-dna", "-pl", "-allout")
    match = command(program("vmatch"), "-l", 30, "-d", "-p", path.name)
    exact = command(SEQPAT, "repeats", "pairs", path, "--min-length", 30, "--min-identity", 1)
    compare("MG1655, exact pairs, command", exact, {"mkvtree + vmatch": lambda: (index(), match())})
    compare("MG1655, approximate pairs, command", command(SEQPAT, "repeats", "pairs", path))


def bench_phrases():
    for symbols, stamped in (("lines", False), ("lines", True), ("words", False), ("words", True)):
        text = server_log(np.random.default_rng(7), 100_000_000, stamped=stamped)
        (path := SCRATCH / "server.log").write_text(text)
        size = len(text)
        del text  # or the child's peak would count it
        run, start = (
            command(SEQPAT, "repeats", "phrases", path, "--symbols", symbols),
            perf_counter(),
        )
        memory, job = run(), f"{size / 1e6:.0f} MB log{', stamped' * stamped}, by {symbols}"
        print(f"{job} | seqpat {perf_counter() - start:.1f} s | {memory:,.0f} MB")
