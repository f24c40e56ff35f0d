"""Tandem arrays as a table, and sequences with repeats hidden from other programs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Content, Regions, SequenceLike, SequenceSet
from seqpat.core.intervals import flags, in_buffer
from seqpat.errors import DataError
from seqpat.io import as_sets


@dataclass(frozen=True, eq=False, repr=False)
class TandemRepeats(Regions):
    """A row for each array. As FASTA it is the sequences, with these arrays in lower case."""

    sequences: SequenceSet = field(kw_only=True)

    formats = (*Regions.formats, "fasta")

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            yield form, mask_repeats(self.sequences, self) if form == "fasta" else self


def _were_found_in(sequences: SequenceSet, repeats: Regions) -> bool:
    if "record" not in repeats or (repeats["record"] >= len(sequences)).any():
        return False
    lengths = sequences.parent_lengths[repeats["record"]]
    return np.array_equal(lengths, repeats.get("parent_length", lengths))


def mask_repeats(
    sequences: SequenceLike,
    repeats: Regions,
    *,
    hard: bool = False,
    alphabet: Alphabet | str | None = None,
) -> SequenceSet:
    """The sequences with the repeats found in them in lower case, or with `hard` as N or X.

    All other letters stay as they were written, so an earlier mask is kept.
    """
    (found,) = as_sets(sequences, alphabet=alphabet)
    alphabet, codes = found.alphabet, found.codes
    if alphabet not in (DNA, PROTEIN):
        raise DataError(f"only DNA and protein can be masked, not {alphabet.name}; write a table")
    if not _were_found_in(found, repeats):
        raise DataError("these repeats were not found in these sequences; mask each with its own")
    hidden = flags(len(codes), *in_buffer(found, repeats))
    masked = np.frombuffer(found.spelling or alphabet.decode(codes).encode(), np.uint8).copy()
    if hard:
        masked[hidden] = ord(str(alphabet.unknown))
        codes = np.where(hidden, alphabet.known, codes)
    else:
        masked[hidden] = np.frombuffer(masked[hidden].tobytes().lower(), np.uint8)
    return replace(found, codes=codes, spelling=masked.tobytes())
