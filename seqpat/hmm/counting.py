"""Count symbols by their contexts, and find the contexts that occur."""

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.hmm.contexts import Contexts, check_order
from seqpat.hmm.inputs import observed, stream_of
from seqpat.hmm.stream import ROW, Stream, cut


def count_symbols(stream: Stream, stretch: slice | None = None) -> Array:
    """How often each symbol follows each context, in the whole stream or a stretch of it."""
    contexts, symbols = len(stream.contexts), stream.contexts.symbols
    counts = np.zeros(contexts * (symbols + 1))
    for span in cut(stretch or slice(0, len(stream.codes)), max(1 << 18, len(counts))):
        counts += np.bincount(stream.rows(span) & ROW, minlength=len(counts))
    return counts.reshape(contexts, -1)[:, :symbols]


def counted_stream(sequences: SequenceSet, order: int) -> Stream:
    """The sequences, with every context of up to `order` symbols that occurs in them."""
    check_order(order)
    observed(sequences)
    stream = stream_of(sequences, Contexts(sequences.alphabet.definite))
    for _ in range(order):
        stream = stream_of(sequences, stream.contexts.extended(count_symbols(stream) > 0))
    return stream
