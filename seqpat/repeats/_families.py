"""Group the intervals of pairs into families, by union and find."""

from seqpat.compute.jit import bare_kernel
from seqpat.compute.unions import root
from seqpat.core import Array


@bare_kernel
def unite(starts: Array, ends: Array, pairs: Array, loci: Array, parents: Array) -> None:
    """Join the pairs whose intervals, in order of start, share half of the longer one.

    An interval that joins none of those open founds a locus, which the later ones are held to.
    """
    count = 0
    for k in range(len(starts)):
        kept, founds = 0, True
        for slot in range(count):
            locus = loci[slot]
            if ends[locus] > starts[k]:
                loci[kept], kept = locus, kept + 1
                shared = min(ends[locus], ends[k]) - starts[k]
                if 2 * shared >= max(ends[locus] - starts[locus], ends[k] - starts[k]):
                    parents[root(parents, pairs[k])] = root(parents, pairs[locus])
                    founds = False
        loci[kept], count = k, kept + founds
    for k in range(len(parents)):
        parents[k] = root(parents, k)
