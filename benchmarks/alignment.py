"""Pairwise alignment on one core, beside the fastest of parasail's kernels and BiWFA."""

from functools import partial

import numpy as np

import seqpat
from benchmarks.datasets import DATA, packaged
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, seconds, show
from seqpat.alignment import align_pairs, choose_scoring, score_pairs

_PREFIXES = {"global": "nw", "local": "sw"}


def _pairs(length):
    """Real relatives: the two gamma-globin regions, and two stretches of titin's repeats."""
    globin, titin = (
        str(seqpat.read(DATA / "beta_globin.embl")[0]),
        seqpat.read(packaged("titin"))[0],
    )
    yield "DNA", globin[33_000:][:length], globin[37_936:][:length]
    yield "protein", str(titin)[16_000:][:length], str(titin)[21_000:][:length]


def _parasail(kind, a, b, mode, trace):
    """The time of its fastest kernel that gives the right score."""
    import parasail

    dna = kind == "DNA"
    costs = (7, 2, parasail.matrix_create("ACGT", 2, -3)) if dna else (12, 1, parasail.blosum62)
    right, times = seqpat.align_score(a, b, mode=mode), {}
    for method in ("striped_8", "striped_16", "scan_16", "diag_16", "striped_32", "scan_32"):
        name = f"{_PREFIXES[mode]}{'_trace' * trace}_{method}"
        call = partial(getattr(parasail, name), a, b, *costs)
        if call().score == right:
            times[name] = seconds((lambda c=call: c().cigar.decode) if trace else call, 0.02)
    return dict([min(times.items(), key=lambda item: item[1])])


def _one_pair(lengths, ours, trace):
    for length in lengths:
        for kind, a, b in _pairs(length):
            for mode in _PREFIXES:
                peers = _parasail(kind, a, b, mode, trace)
                job = f"{kind}, {length:,} letters, {mode}"
                compare(job, partial(ours, a, b, mode=mode), peers, budget=0.05)


def bench_score():
    """Pairs are passed as `str`. DNA scores +2/-3 and 7/2, and protein BLOSUM62 and 12/1."""
    _one_pair((100, 300, 1000, 5000), seqpat.align_score, False)


def bench_path():
    """Both sides also produce the CIGAR."""
    _one_pair((100, 300, 2000), lambda a, b, mode: seqpat.align(a, b, mode=mode).cigar, True)


def _diverged(length, rate):
    """A stretch of E. coli, and a copy with substitutions, insertions and deletions alike."""
    rng, a = np.random.default_rng(1), seqpat.read(packaged("mg1655"))[0][2_000_000:][:length]
    edits = np.where(rng.random(length) < rate, rng.integers(1, 4, length), 0)
    codes = np.where(edits == 1, (a.codes + rng.integers(1, 4, length)) % 4, a.codes)
    copies = np.array([1, 1, 2, 0])[edits]
    b = codes.repeat(copies)
    b[np.cumsum(copies)[edits == 2] - 1] = rng.integers(4, size=(edits == 2).sum())
    return str(a), seqpat.DNA.decode(b)


def bench_long():
    import pywfa

    ours = partial(seqpat.align, match=0, mismatch=-4, gap_open=8, gap_extend=2)  # WFA's defaults
    jobs = {f"100 kb, {rate:.0%} edited": _diverged(100_000, rate) for rate in (0.01, 0.05, 0.15)}
    strains = (seqpat.read(packaged(key))[0] for key in ("pylori_g27", "pylori_sjm180"))
    jobs["100 kb of two H. pylori strains"] = [str(strain[:100_000]) for strain in strains]
    for job, (a, b) in jobs.items():
        peer = pywfa.WavefrontAligner(a, span="end-to-end", memory_mode="biwfa")
        peers = {"BiWFA": partial(peer.wavefront_align, b)}
        compare(job, lambda a=a, b=b: ours(a, b).cigar, peers, budget=0.3)
        assert ours(a, b).score == peer.score


def bench_megabase():
    for rate in (0.01, 0.05, 0.15):
        for name, letters in zip("ab", _diverged(1_000_000, rate), strict=True):
            (SCRATCH / f"{name}.fa").write_text(f">{name}\n{letters}\n")
        run, peaks = command(SEQPAT, "align", "a.fa", "b.fa", "--format", "paf"), []
        took = seconds(lambda run=run, peaks=peaks: peaks.append(run()), 1e-9)
        print(f"1 Mb, {rate:.0%} edited, whole command | {show(took)} | {peaks[0]:.0f} MB")


def bench_batches():
    rng, scoring = np.random.default_rng(0), choose_scoring(seqpat.CHAIN8)
    for length in (64, 200):
        turns = rng.choice([-1, 0, 0, 1], (100, length)).cumsum(axis=1) % 8
        codes = seqpat.SequenceSet.of(seqpat.Sequence(row, seqpat.CHAIN8) for row in turns)
        pairs = np.triu_indices(len(codes), 1)
        call = partial(score_pairs, codes, codes, pairs, scoring, circular=True, threads=1)
        compare(f"4,950 circular pairs of {length} steps", call, budget=0.3)
    genes = seqpat.read(packaged("16s"))
    pairs, scoring = (0, np.arange(2000)), choose_scoring(seqpat.DNA)
    call = partial(align_pairs, genes, genes, pairs, scoring, threads=1)
    compare("2,000 pairs of 16S genes, with identities", call, budget=0.3)
