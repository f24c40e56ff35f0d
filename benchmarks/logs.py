"""Raw logs as events: grouping and speed beside Drain3, and odd sessions beside plain counts."""

import random
import re
from collections import Counter

import numpy as np

import seqpat
from benchmarks.datasets import dataset
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, seconds
from benchmarks.shop import FAULTS, shop_log
from seqpat.evaluation import auc
from seqpat.io.files import read_text

TUNING = ("Android", "BGL", "HealthApp", "OpenStack")
HELD_OUT = ("HPC", "Mac", "Spark", "Windows")


def lines_of(name):
    return read_text(dataset(f"logs/{name}.log.gz")).splitlines()


def grouping_accuracy(found, truth):
    """The share of lines whose group is exactly their true one."""
    ours, theirs, both = Counter(found), Counter(truth), Counter(zip(found, truth, strict=True))
    return sum(n for (a, b), n in both.items() if ours[a] == n == theirs[b]) / len(truth)


def drain(lines):
    from drain3.drain import Drain

    tree = Drain()
    return [tree.add_log_message(line)[0].cluster_id for line in lines]


def bench_grouping():
    """Loghub's samples, raw. Drain3 has its defaults, and then words with digits masked too."""
    for title, names in (("tuned on", TUNING), ("held out", HELD_OUT)):
        scores = []
        for name in names:
            lines, truth = lines_of(name), dataset(f"logs/{name}.events").read_text().split()
            ours = seqpat.events(dataset(f"logs/{name}.log.gz")).lines["event"].tolist()
            masked = [re.sub(r"\S*\d\S*", "<*>", line) for line in lines]
            scores.append(
                [grouping_accuracy(x, truth) for x in (ours, drain(lines), drain(masked))]
            )
        for name, row in (*zip(names, scores, strict=True), (title, np.mean(scores, axis=0))):
            print("{}: seqpat {:.3f}, Drain3 {:.3f}, with masks {:.3f}".format(name, *row))


def long_log(name, count):
    """A sample over and over, with other digits each time. It has no more kinds of message."""
    text, path = ("\n".join(lines_of(name)) + "\n").encode(), SCRATCH / "long.log"
    rng, digits = random.Random(0), b"23456789"
    with path.open("wb") as file:
        for _ in range(count // text.count(b"\n")):
            file.write(text.translate(bytes.maketrans(digits, bytes(rng.sample(digits, 8)))))
    return path


def bench_speed():
    """Two million lines, as a whole command. Drain3 is timed in process, on 20,000 of them."""
    count = 2_000_000
    for name in HELD_OUT:
        path, lines = long_log(name, count), lines_of(name) * 10
        peers = {"Drain3": seconds(lambda lines=lines: drain(lines), 0.5) * count / len(lines)}
        taken = compare(name, command(SEQPAT, "events", path, "-j2"), peers)
        print(f"  {count / taken / 1e6:.1f} million lines a second")


def bench_memory():
    """2 GB of the sample with the shortest lines, which is the worst case."""
    size = len("\n".join(lines_of("HPC"))) / len(lines_of("HPC"))
    path = long_log("HPC", count := int(2e9 / size))
    print(f"{count:,} lines: a peak of {command(SEQPAT, 'events', path, '-j2')():,.0f} MB")
    path.unlink()


def stored_block(rng, fault):
    """The events of a block in a made-up replicated store, whose three copies interleave."""
    copies = [["receive", "respond", "received", "register"] for _ in range(3)]
    events = ["allocate"]
    while copies := [copy for copy in copies if copy]:
        events.append(rng.choices(copies, [8 ** len(copy) for copy in copies])[0].pop(0))
    if rng.random() < 0.25:
        events += rng.choices(["serve", "retry", "verify"], [6, 3, 1], k=int(rng.expovariate(0.2)))
    if rng.random() < 0.01:
        events += ["ask", "transfer", "receive", "sent", "got", "register", "delete"]
    if rng.random() < 0.8:
        events += ["invalidate"] * 3 + ["delete"] * 3
    place = rng.randrange(1, 13)
    if fault == "cut short":
        return events[:place]
    if fault == "one too many":
        events.insert(place, events[place])
    elif fault == "one too few":
        del events[place]
    return events


def block_sessions(count, share, seed):
    rng = random.Random(seed)
    faults = [rng.choice(FAULTS) if rng.random() < share else None for _ in range(count)]
    return seqpat.sequences([stored_block(rng, fault) for fault in faults]), faults


def order_sessions(count, share, seed):
    rng = random.Random(seed)
    faults = [rng.choice(FAULTS) if rng.random() < share else None for _ in range(count)]
    (path := SCRATCH / "shop.log").write_text(
        "".join(shop_log(count, dict(enumerate(faults)), seed))
    )
    found = seqpat.read(path, symbols="events", group_by=r"order-(\d+)")
    return found, [faults[int(name)] for name in found.names]


def nearest_by_counts(records, normal):
    from sklearn.neighbors import NearestNeighbors

    rows, known = (
        [np.bincount(record.codes, minlength=len(part.alphabet)) for record in part]
        for part in seqpat.io.as_sets(records, normal)
    )
    return NearestNeighbors(n_neighbors=1).fit(known).kneighbors(rows)[0][:, 0]


def bench_sessions(seed=100):
    """Generated sessions, 2% of them cut short or with one event too many or too few. The design
    was chosen on the same generators with other seeds. `mining.intrusions` has real traces."""
    for make in (block_sessions, order_sessions):
        for count in (300, 10_000):
            records, faults = make(count, 0.02, seed)
            normal, bad = make(min(count, 4000), 0, seed + 1)[0], np.array(faults, bool)
            plain = auc(nearest_by_counts(records, normal), bad)
            print(f"{make.__name__}, {bad.sum()} of {count:,}; by plain counts AUC {plain:.4f}")
            for title, known in (("with examples", normal), ("without", None)):
                found = seqpat.outliers(records, normal=known)
                calls = (
                    f"{found['outlier'][bad].sum()} flagged, {found['outlier'][~bad].sum()} wrongly"
                )
                print(f"  {title}: AUC {auc(found['score'], bad):.4f}, {calls}", flush=True)
