"""All-pairs distances on one core, beside RapidFuzz, faiss and SciPy's sparse product."""

from functools import partial

import numpy as np

import seqpat
from benchmarks.datasets import packaged
from benchmarks.harness import SEQPAT, command, compare, plain_fasta
from seqpat.distance import count_words


def _edit(job, texts):
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    a, b = texts[::2], texts[1::2]
    for title, sets in ((f"{len(a)} x {len(b)}", (a, b)), (f"{len(a)} among themselves", (a,))):
        ours = partial(seqpat.distances, *sets, metric="edit", threads=1)
        peer = partial(cdist, a, sets[-1], scorer=Levenshtein.distance, workers=1)
        assert (ours() == peer()).all()
        compare(f"{job}, {title}", ours, {"RapidFuzz": peer}, budget=0.3)


def _texts(key, letters):
    texts = (str(record).upper() for record in seqpat.read(packaged(key)))
    return [text for text in texts if not text.strip(letters)]


def bench_edit():
    """From lists of `str` on both sides."""
    genes, proteins = _texts("16s", "ACGT"), _texts("proteins", "ARNDCQEGHILKMFPSTWYV")
    for length, count in ((50, 3000), (100, 2000), (300, 800)):
        _edit(f"16S, {length} letters", [gene[400 : 400 + length] for gene in genes[:count]])
    _edit("16S, whole", genes[::15][:256])
    _edit("proteins of 50 to 1,500", [p for p in proteins if 50 <= len(p) <= 1500][:800])


def bench_hamming():
    """Random bits, a fifth of ours masked. faiss holds its codes packed and indexed already."""
    import faiss

    faiss.omp_set_num_threads(1)
    rng = np.random.default_rng(0)
    bits = [rng.integers(2, size=(n, 2048), dtype=np.uint8) for n in (2000, 10_000)]
    masked = (np.where(rng.random(rows.shape) < 0.2, 2, rows) for rows in bits)
    a, b = (seqpat.sequences([seqpat.Sequence(row, seqpat.BITS) for row in m]) for m in masked)
    queries, index = np.packbits(bits[0], axis=1), faiss.IndexBinaryFlat(2048)
    index.add(np.packbits(bits[1], axis=1))
    for k in (1, 10):
        ours, peer = (
            partial(seqpat.nearest, a, b, k=k, threads=1),
            partial(index.search, queries, k),
        )
        compare(f"2,000 x 10,000 of 2,048 bits, {k} nearest", ours, {"faiss": peer}, budget=0.5)
    compare("the whole matrix", partial(seqpat.distances, a, b, threads=1), budget=0.5)
    compare("nearest, 17 shifts", partial(seqpat.nearest, a, b, shifts=8, threads=1), budget=0.5)


def bench_words():
    genes = seqpat.read(packaged("16s")).select(range(2000))
    table = count_words(genes, 8).to_scipy()
    ours = partial(seqpat.distances, genes, metric="cosine", word=8, strand="forward", threads=1)
    compare("2,000 16S genes, cosine of 8-mers", ours, {"SciPy product": lambda: table @ table.T})


def bench_commands():
    genes, genomes = (
        plain_fasta(packaged("16s")),
        [plain_fasta(packaged(k)) for k in ("mg1655", "dh1")],
    )
    compare(
        "5,181 16S genes, nearest by Mash",
        command(SEQPAT, "distance", genes, "--metric", "mash", "--nearest", 1),
    )
    compare("two E. coli genomes", command(SEQPAT, "distance", *genomes))
