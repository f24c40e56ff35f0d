"""HMMs beside hmmlearn, and the CpG model beside EMBOSS newcpgreport.

One core, on E. coli DNA, against hmmlearn's `implementation="scaling"`, whose times vary by
a third between runs. Training is three iterations, and the native call also scores the final model.
Viterbi adds in hmmlearn's order, so that ties break alike; with few states that chain bounds it.

`python -m benchmarks.hmm` writes the CpG model afresh. HMM_STATES=2,5,9 picks the state counts.
"""

import os
import re
import time
from functools import partial

import numpy as np

import seqpat
from benchmarks.datasets import packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, seconds, show
from seqpat.hmm import HMM, from_labels

STATES = os.environ.get("HMM_STATES", "2,3,4,5,6,8,9,12,16,17,24,32,33,48,64")
ITERATIONS = 3
# Every genomic record of the file but BA000025, AF129756, which overlaps it, and V00508, which
# repeats a part of U01317.
CPG_TRAINING = (
    *("L22968", "X65921", "K00650", "D00596", "Z69719", "AB009071", "X03487", "X03488"),
    *("AC004629", "AB000360", "U01317", "AY411291", "M23100"),
)


def random_model(states, seed=0):
    rng = np.random.default_rng([seed, states])
    start, *transitions = rng.dirichlet(np.ones(states), states + 1)
    return HMM(start, transitions, rng.dirichlet(np.ones(4), states), "dna")


def lasting_model(states):
    """Its states last some 1,000 symbols, so it is slow to forget how it started."""
    model = random_model(states)
    transitions = 0.999 * np.eye(states) + 0.001 * model.transitions
    return HMM(model.start, transitions, 0.2 + 0.2 * model.emissions, "dna")


def left_to_right_model(states):
    transitions = 0.999 * np.eye(states) + 0.001 * np.eye(states, k=1)
    transitions[-1, -1] = 1
    return HMM(np.eye(states)[0], transitions, lasting_model(states).emissions, "dna")


def _as_set(codes, count):
    offsets = np.arange(count + 1) * (len(codes) // count)
    return seqpat.SequenceSet(codes, offsets, seqpat.DNA, tuple(map(str, range(count))))


def _hmmlearn_jobs(kind, model, codes, count):
    column, lengths = codes.astype(np.int64)[:, None], np.full(count, len(codes) // count)

    def run(method):
        options = {"n_iter": ITERATIONS, "tol": -np.inf, "init_params": ""}
        peer = kind(len(model.states), n_features=4, implementation="scaling", **options)
        peer.startprob_, peer.transmat_ = model.start, model.transitions
        peer.emissionprob_, peer.threads = model.emissions, 1
        return getattr(peer, method)(column, lengths)

    return [partial(run, method) for method in ("fit", "predict_proba", "decode")]


def _side_by_side(count, length_for, make=random_model, states=STATES):
    from hmmlearn.hmm import CategoricalHMM as Theirs
    from threadpoolctl import threadpool_limits

    from seqpat.hmm.hmmlearn import CategoricalHMM as Ours

    genome = seqpat.read(packaged("mg1655")).codes
    print("states | length | training | posteriors | Viterbi: hmmlearn's time (native, drop-in)")
    for model in map(make, map(int, states.split(","))):
        length = length_for(len(model.states))
        found = _as_set(codes := genome[: length * count], count)
        training = {"iterations": ITERATIONS, "tolerance": 0, "pseudocount": 0}
        calls = partial(model.fit, **training), model.posteriors, model.viterbi
        native = [partial(call, found, threads=1) for call in calls]
        peers = (_hmmlearn_jobs(kind, model, codes, count) for kind in (Ours, Theirs))
        cells = []
        with threadpool_limits(1):
            for *ours, theirs in zip(native, *peers, strict=True):
                ours[0](), ours[1]()
                peer = seconds(theirs, 0.3)
                ratios = ", ".join(f"{peer / seconds(call, 0.3):.1f}x" for call in ours)
                cells.append(f"{show(peer)} ({ratios})")
        print(len(model.states), length, *cells, sep=" | ", flush=True)


def bench_long():
    _side_by_side(1, lambda states: 1_000_000 if states <= 17 else 200_000)


def bench_short():
    _side_by_side(100_000, lambda states: 40 if states <= 9 else 10)


def bench_lasting():
    _side_by_side(1, lambda _: 1_000_000, lasting_model, "2,5,9")


def bench_left_to_right():
    """Early states leave the range of doubles. We carry exponents; hmmlearn underflows."""
    _side_by_side(1, lambda _: 200_000, left_to_right_model, "2,8,16,64")


def bench_sparse():
    """Nanoseconds a symbol for a ring of states, each with two transitions."""
    found = seqpat.read(packaged("mg1655"))[0][:100_000]
    for states in (16, 64, 256, 1024):
        full = random_model(states)
        ring = 0.9 * np.eye(states) + 0.1 * np.roll(np.eye(states), 1, axis=1)
        models = {"ring": HMM(full.start, ring, full.emissions, "dna"), "full": full}
        for name, model in list(models.items())[: 1 if states > 64 else 2]:
            calls = {
                "score": partial(model.score, found, threads=1),
                "posterior path": partial(model.posterior_path, found, threads=1),
                "Viterbi": partial(model.viterbi, found, threads=1),
            }
            cells = (f"{job} {seconds(call, 0.2) * 1e4:.0f} ns" for job, call in calls.items())
            print(f"{states} states, {name}", *cells, sep=" | ", flush=True)


def bench_threads():
    codes = seqpat.read(packaged("mg1655")).codes
    model, reads = random_model(8), _as_set(codes[:4_000_000], 100_000)
    options = {"iterations": 10, "tolerance": 0}
    for job, call in {
        "100,000 reads": partial(model.fit, reads, **options),
        "10 restarts": partial(model.fit, _as_set(codes[:200_000], 1), restarts=10, **options),
    }.items():
        compare(job, call, {"one thread": partial(call, threads=1)}, budget=1)


def bench_chromosome():
    """Time and peak memory of whole commands on 250 Mb with 8 states."""
    path, fasta = SCRATCH / "model.json", SCRATCH / "chromosome.fa"
    lasting_model(8).save(path)
    for job, words in {
        "sample": ("sample", path, "--length", 250_000_000, "-o", fasta),
        "score": ("score", fasta, "-m", path),
        "decode": ("decode", fasta, "-m", path, "-o", "x.bed"),
        "decode by posteriors": ("decode", fasta, "-m", path, "--method=posterior", "-o", "x.bed"),
        "train, 1 iteration": ("train", fasta, "-m", path, "--iterations", 1),
    }.items():
        start = time.perf_counter()
        memory = command(SEQPAT, "hmm", *words)()
        print(f"{job} | {show(time.perf_counter() - start)} | {memory:,.0f} MB", flush=True)


def newcpgreport(record):
    """EMBOSS's islands, by its default rule: 200 bases, half G+C, 0.6 of the CpGs expected."""
    seqpat.write(record, SCRATCH / "record.fa")
    command(program("newcpgreport"), "record.fa", "-outfile", "islands.txt", "-auto")()
    found = re.findall(r"CpG island +(\d+)\.\.(\d+)", (SCRATCH / "islands.txt").read_text())
    return [(int(start) - 1, int(end)) for start, end in found]


def _mask(spans, length):
    inside = np.zeros(length, bool)
    for start, end in spans:
        inside[start:end] = True
    return inside


def fit_cpg():
    human, strands, labels = seqpat.read(packaged("human_embl")), [], []
    for record in map(human.__getitem__, CPG_TRAINING):
        window, strong = np.ones(min(1000, len(record))), np.isin(record.codes, (1, 2))
        rich = np.convolve(strong - 0.5, window, "same") > 0
        around = np.where(rich, "gc_rich", "at_rich")
        marks = np.where(_mask(newcpgreport(record), len(record)), "island", around).tolist()
        strands += [record, record.reverse_complement()]
        labels += [marks, marks[::-1]]
    return from_labels(strands, labels, order=1).replace(
        description="Human CpG islands: order 1, counted from both strands of 13 EMBL records "
        "(264 kb), with islands labelled by EMBOSS newcpgreport and the rest by its G+C in 1 kb"
    )


def cpg_agreement(record):
    islands = HMM.load("cpg").viterbi(record).only("island").segments
    ours, theirs = list(zip(islands["start"], islands["end"], strict=True)), newcpgreport(record)
    inside, outside = _mask(ours, len(record)), _mask(theirs, len(record))
    long = [(start, end) for start, end in theirs if end - start >= 500]
    return {
        "our islands": len(ours),
        "their islands": len(theirs),
        "their islands of 500 or more": len(long),
        "ours that they touch": np.mean([outside[a:b].any() for a, b in ours]),
        "theirs that we touch": np.mean([inside[a:b].any() for a, b in theirs]),
        "their long ones that we touch": np.mean([inside[a:b].any() for a, b in long]),
        "our bases that are theirs": outside[inside].mean(),
        "their bases that are ours": inside[outside].mean(),
    }


def bench_cpg():
    """The model was counted from that program's labels on other records: agreement, not accuracy.

    Its states were chosen by leaving out one training record at a time, without BA000025.
    """
    record = seqpat.read(packaged("human_embl"))["BA000025"]
    for what, value in cpg_agreement(record).items():
        print(f"{what} | {value:.3g}")
    ours = command(SEQPAT, "hmm", "decode", "record.fa", "--model", "cpg")
    theirs = command(program("newcpgreport"), "record.fa", "-outfile", "islands.txt", "-auto")
    compare("BA000025, whole command", ours, {"newcpgreport": theirs})


if __name__ == "__main__":
    fit_cpg().save("seqpat/hmm/models/cpg.json")
