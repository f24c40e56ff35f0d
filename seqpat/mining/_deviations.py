"""The divergence of a sliding window's k-mers from their usual shares."""

import math

from seqpat.compute.jit import bare_kernel
from seqpat.compute.simd import at, put
from seqpat.core import Array


@bare_kernel
def divergences(
    numbers: Array, starts: Array, width: int, costs: Array, rises: Array, counts: Array, out: Array
) -> None:
    """For each window, a row of its log-likelihood ratio and its number of k-mers.

    `costs` are each k-mer's -ln share, `rises` those of c ln c from each count c to the next, and
    `counts` zeros. Windows are in order, and a k-mer numbered `len(costs)` is none.
    """
    left = right = held = 0
    total = 0.0
    for k in range(len(starts)):
        start = at(starts, k)
        for place in range(left, min(start, right)):
            kmer = at(numbers, place)
            if kmer < len(costs):
                count = at(counts, kmer) - 1
                put(counts, kmer, count)
                total -= at(rises, count) + at(costs, kmer)
                held -= 1
        for place in range(max(start, right), start + width):
            kmer = at(numbers, place)
            if kmer < len(costs):
                count = at(counts, kmer)
                put(counts, kmer, count + 1)
                total += at(rises, count) + at(costs, kmer)
                held += 1
        left, right = start, start + width
        put(out, 2 * k, max(total - held * math.log(max(held, 1)), 0.0))
        put(out, 2 * k + 1, held)
