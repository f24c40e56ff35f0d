"""Sequences as rows of k-mer frequencies, and any rows as their principal components."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from seqpat.compute import default_threads, public_call, require_memory, run_tasks, split_by_cost
from seqpat.core import DNA, Alphabet, Features, SequenceSet, Strand
from seqpat.core.options import at_least, refuse
from seqpat.distance import column_scales
from seqpat.errors import DataError
from seqpat.io.inputs import LabelsLike, RecordsLike, as_records, as_text_labels
from seqpat.kmers import KmerCounts, count_kmers, find_keys
from seqpat.mining.sparse import SparseFeatures, held
from seqpat.stats.components import are_components, principal_components

_BYTES_PER_CELL = 32  # the table, and the copies that joining and reducing it make
_FEW_CELLS, _MOSTLY_ZEROS = 1 << 22, 8
"""A table is kept sparse if it has more cells than that, and so many for each that is not zero."""
_ROUNDING = 1e-12  # of a column's mean square: a variance that is no more is none
_LEAST_TASK = 1 << 20  # symbols; fewer do not repay a thread
_RESERVED = ("name", "id", "label", "class", "cluster", "target")
"""A column of such a name would not be read back as a feature, so it is put in brackets."""


@dataclass(frozen=True, eq=False, repr=False)
class Components(Features):
    """Principal components, and the share of the variance that each explains."""

    explained: tuple[float, ...] = ()


@public_call
def features(
    records: RecordsLike,
    *,
    word: int | None = None,
    counts: bool = False,
    strand: Strand | None = None,
    pca: int | None = None,
    labels: LabelsLike | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Features:
    """A column for each word that occurs, with its share of each record's words or its count.

    Words are of 4 letters of DNA, with the two strands as one, and otherwise single symbols.
    `pca` reduces these columns, or those of a table, to so many principal components.
    `labels` become `notes["label"]`, which is a column of the file and the colours of the figure.

    >>> table = features(["AACC", "ACGT"], word=1, strand="forward")
    >>> table.columns, table.values[0].tolist()
    (('A', 'C', 'G', 'T'), [0.5, 0.5, 0.0, 0.0])
    """
    at_least(1, pca=pca, word=word)
    given = as_records(records, alphabet)
    notes = {} if labels is None else {"label": as_text_labels(labels, given).tolist()}
    if isinstance(given, Features):
        refuse("is for sequences, not for a table", word=word, counts=counts, strand=strand)
        table = replace(given, notes={**given.notes, **notes}) if notes else given
    else:
        k = word or (4 if given.alphabet == DNA else 1)
        # The composition of DNA is A, C, G and T, unless the strands are asked to be one.
        both = given.alphabet.uses_both_strands(strand) and (k > 1 or strand == "both")
        columns, values = _kmer_table(given.without_gaps(), k, both, counts, threads)
        if isinstance(values, np.ndarray):
            table = Features(given.names, columns, values, notes)
        else:
            table = SparseFeatures(given.names, columns, notes, matrix=values)
    return _components(table, pca, seed) if pca else table


def _count(shared: tuple[SequenceSet, int, bool], rows: slice) -> KmerCounts:
    records, k, canonical = shared
    part = range(len(records))[rows]
    whole = len(part) == len(records)
    return count_kmers(records if whole else records.select(part), k, canonical=canonical)


def _kmer_table(
    records: SequenceSet, k: int, canonical: bool, counts: bool, threads: int | None
) -> tuple[tuple[str, ...], Any]:
    """The k-mers in alphabetical order, and a NumPy or a sparse array of the records."""
    budget = max(len(records.codes) / (threads or default_threads()), _LEAST_TASK)
    tasks = split_by_cost(records.lengths, budget)
    parts = list(run_tasks(_count, (records, k, canonical), tasks, threads=threads))
    keys, texts = parts[0].keys, parts[0].spelled()
    for part in parts[1:]:
        new = find_keys(keys, part.keys) < 0
        keys = np.append(keys, part.keys[new])
        texts += replace(part, places=part.places[new]).spelled()
    if not texts:
        raise DataError(f"no record holds a word of {k} definite symbols", "lower `word`")
    texts = [f"[{t}]" if t.strip().casefold() in ("", *_RESERVED) else t for t in texts]
    keys = keys[np.argsort(np.array(texts, object))]
    parts = [replace(p, keys=keys, kmers=find_keys(keys, p.keys)[p.kmers]) for p in parts]
    cells = len(records) * len(texts)
    if cells > max(_FEW_CELLS, _MOSTLY_ZEROS * sum(len(part.kmers) for part in parts)):
        return tuple(sorted(texts)), _sparse(parts, counts)
    size = f"a table of {len(records):,} records by {len(texts):,} words"
    require_memory(_BYTES_PER_CELL * cells, size, "lower `word`")
    rows = [part.to_numpy() if counts else part.frequencies() for part in parts]
    return tuple(sorted(texts)), np.concatenate(rows) if len(rows) > 1 else rows[0]


def _sparse(parts: list[KmerCounts], counts: bool) -> Any:
    from scipy.sparse import csr_array, vstack

    rows = vstack([part.to_scipy() for part in parts], "csr", float).sorted_indices()
    values = rows.data if counts else rows.data / rows.sum(axis=1).repeat(np.diff(rows.indptr))
    narrow = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)  # as scikit-learn needs
    return csr_array((values, *narrow), rows.shape)


def comparable(table: Features, weights: Mapping[str, float] | None = None) -> Any:
    """The rows in one unit, sparse if the table is. Frequencies and principal components already
    are; other columns are standardised, or the one with the largest numbers would decide."""
    rows = held(table)
    sums = rows.sum(axis=1)
    shares = rows.min() >= 0 and (np.isclose(sums, 1) | (sums == 0)).all()
    if not weights and (shares or are_components(table.columns)):
        return rows
    if not isinstance(table, SparseFeatures):
        return rows * column_scales(table, weights)
    squares = rows.power(2).mean(axis=0)
    variances = squares - rows.mean(axis=0) ** 2
    spreads = np.sqrt(np.where(variances > _ROUNDING * squares, variances, 0))
    alike = Features(("+", "-"), table.columns, np.array([spreads, -spreads]))  # in their spread
    return (rows * column_scales(alike, weights)).tocsr()


def _components(table: Features, count: int, seed: int) -> Components:
    """The first so many principal components, or as many as there are."""
    rows = comparable(table)
    found = principal_components(rows, max(1, min(count, len(table) - 1, rows.shape[1])), seed)
    explained = tuple(found.explained.tolist())
    return Components(table.names, found.names, found.project(rows), table.notes, explained)
