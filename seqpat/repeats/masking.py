"""Hide repeats from other programs."""

from dataclasses import replace

import numpy as np

from seqpat.core import DNA, PROTEIN, Regions, SequenceSet
from seqpat.core.intervals import flags, in_buffer
from seqpat.errors import DataError


def mask_repeats(sequences: SequenceSet, repeats: Regions, *, hard: bool = False) -> SequenceSet:
    """The sequences with the repeats found in them in lower case, or with `hard` as N or X.

    All other letters stay as they were written, so an earlier mask is kept.
    """
    alphabet, codes = sequences.alphabet, sequences.codes
    if alphabet not in (DNA, PROTEIN):
        raise DataError(f"only DNA and protein can be masked, not {alphabet.name}; write a table")
    hidden = flags(len(codes), *in_buffer(sequences, repeats))
    letters = sequences.spelling or alphabet.decode(codes).encode()
    masked = np.frombuffer(letters, np.uint8).copy()
    if hard:
        masked[hidden] = ord(str(alphabet.unknown))
        codes = np.where(hidden, alphabet.known, codes)
    else:
        masked[hidden] = np.frombuffer(masked[hidden].tobytes().lower(), np.uint8)
    return replace(sequences, codes=codes, spelling=masked.tobytes())
