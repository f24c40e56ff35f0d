"""Sequences as rows of word frequencies, and any rows as their principal components."""

from dataclasses import dataclass

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import DNA, Alphabet, Array, Features, SequenceSet
from seqpat.core.options import at_least, refuse
from seqpat.distance.rows import column_scales
from seqpat.errors import DataError
from seqpat.kmers import count_kmers
from seqpat.mining.records import RecordsLike, as_records
from seqpat.stats.components import are_components, principal_components

_BYTES_PER_CELL = 32
_RESERVED = ("name", "id", "label", "class", "cluster", "target")


@dataclass(frozen=True, eq=False, repr=False)
class Components(Features):
    """Principal components, and the share of the variance that each explains."""

    explained: tuple[float, ...] = ()


def features(
    records: RecordsLike,
    *,
    word: int | None = None,
    counts: bool = False,
    strand: str | None = None,
    pca: int | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
) -> Features:
    """A column for each word that occurs, with its share of each record's words or its count.

    Words are of 4 letters of DNA, with the two strands as one, and otherwise single symbols.
    `pca` reduces these columns, or those of a table, to so many principal components.

    >>> table = features(["AACC", "ACGT"], word=1, strand="forward")
    >>> table.columns, table.values[0].tolist()
    (('A', 'C', 'G', 'T'), [0.5, 0.5, 0.0, 0.0])
    """
    at_least(1, pca=pca, word=word)
    found = as_records(records, alphabet)
    if isinstance(found, Features):
        refuse("is for sequences, not for a table", word=word, counts=counts, strand=strand)
    else:
        found = _kmer_table(found.without_gaps(), word, counts, strand)
    return components(found, pca, seed) if pca else found


def _kmer_table(
    records: SequenceSet, word: int | None, counts: bool, strand: str | None
) -> Features:
    length = word or (4 if records.alphabet == DNA else 1)
    # The composition of DNA is A, C, G and T, unless the strands are asked to be one.
    both = records.alphabet.uses_both_strands(strand) and (length > 1 or strand == "both")
    found = count_kmers(records, length, canonical=both)
    if not len(found.keys):
        raise DataError(f"no record holds a word of {length} definite symbols; lower `word`")
    size = f"a table of {len(found):,} records by {len(found.keys):,} words"
    require_memory(_BYTES_PER_CELL * len(found) * len(found.keys), size, "lower `word`")
    texts = [f"[{t}]" if t.strip().casefold() in ("", *_RESERVED) else t for t in found.spelled()]
    order = np.argsort(np.array(texts, object), kind="stable")
    values = (found.to_numpy() if counts else found.frequencies())[:, order]
    return Features(records.names, tuple(texts[k] for k in order), values)


def comparable(table: Features) -> Array:
    """The rows in one unit. Frequencies and principal components already are; other columns are
    standardised, or the one with the largest numbers would decide everything."""
    sums = table.values.sum(axis=1)
    shares = table.values.min() >= 0 and (np.isclose(sums, 1) | (sums == 0)).all()
    if shares or are_components(table.columns):
        return table.values
    return np.asarray(table.values * column_scales(table))


def components(table: Features, count: int, seed: int = 0) -> Components:
    """The first so many principal components, or as many as there are."""
    rows = comparable(table)
    found = principal_components(rows, max(1, min(count, len(rows) - 1, rows.shape[1])), seed)
    explained = tuple(found.explained.tolist())
    return Components(table.names, found.names, found.project(rows), table.notes, explained)
