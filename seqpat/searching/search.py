"""`search`: the best local alignment of each query with each record, where chance is unlikely."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from math import ceil, inf
from typing import Any, TypeAlias

import numpy as np

from seqpat.alignment.records import align_pairs, record_ranges
from seqpat.alignment.result import Alignments
from seqpat.alignment.scheme import scheme_of
from seqpat.alignment.settings import choose_scoring, choose_strands
from seqpat.alignment.views import describe_scoring
from seqpat.compute import Client, log, public_call, require_memory, run_tasks
from seqpat.core import (
    DNA,
    PROTEIN,
    Alphabet,
    Array,
    Matches,
    Scoring,
    Sequence,
    SequenceLike,
    SequenceSet,
    Strand,
    Table,
)
from seqpat.core.encoding import recode, share_alphabet
from seqpat.errors import OptionError
from seqpat.io import as_sets, read_batches
from seqpat.io.matrices import MatrixLike
from seqpat.searching.scan import Block, block_scores, blocks
from seqpat.searching.significance import Bias, Statistics, statistics_of, usual_composition
from seqpat.stats.blast_constants import USUAL_GAPS

_HIT_BYTES = 1000
_NO_HITS = Table(dict.fromkeys(("query", "target", "length", "score", "worth"), np.empty(0, int)))
"""`worth` is the share of its score that a hit keeps, given its composition."""


@dataclass(frozen=True)
class _Search:
    queries: SequenceSet
    """With their other strands, if those are searched."""
    scoring: Scoring
    statistics: Statistics
    bias: Bias | None
    evalue: float
    strands: int

    def evalues(self, hits: Table, size: int) -> Array:
        lengths = self.queries.lengths[hits["query"]], hits["length"]
        scores = hits["score"] * hits["worth"]
        return np.asarray(self.statistics.evalue(scores, *lengths, size * self.strands))


_Batch: TypeAlias = tuple[_Search, SequenceSet, int]
"""With the number of records so far, these included."""


def _candidates(shared: _Batch, block: Block) -> Table:
    """The pairs that pass if the database ends here. More of it can only raise an E-value."""
    search, targets, size = shared
    scores = block_scores(search.queries, targets, search.scoring, block)
    lengths = search.queries.lengths[block.queries], targets.lengths[block.targets[-1]]
    least = search.statistics.least_score(search.evalue, *lengths, size * search.strands)
    rows, columns = np.nonzero(scores > np.maximum(least, 0)[:, None])
    i, j = block.queries[rows], block.targets[columns]
    hits = Table(
        {"query": i, "target": j, "length": targets.lengths[j], "score": scores[rows, columns]}
    ).with_columns(worth=np.ones(len(i)))
    hits = hits[search.evalues(hits, size) <= search.evalue]
    if search.bias:
        ranges = record_ranges(search.queries, targets, (hits["query"], hits["target"]))
        hits = hits.with_columns(worth=search.bias.of_records(search.queries, targets, ranges))
    return hits[search.evalues(hits, size) <= search.evalue]


def _scan_batch(shared: _Batch, chosen: Array, threads: int | None) -> Table:
    search, targets, _ = shared
    tasks = list(blocks(search.queries, chosen, targets, search.scoring))
    tables, count = [_NO_HITS], 0
    options: dict[str, Any] = {"threads": threads, "label": "searching", "portable": True}
    for hits in run_tasks(_candidates, shared, tasks, **options):
        tables.append(hits)
        count += len(hits)
        require_memory(count * _HIT_BYTES, "so many hits", "lower `evalue` or split the queries")
    return Table.concatenate(tables)


def _scan(
    search: _Search, chosen: Array, batches: Iterable[SequenceSet], threads: int | None
) -> tuple[Table, SequenceSet, int]:
    """The candidates, the only records that are kept for them, and how many there were in all."""
    tables, seen = [], 0
    kept: list[Sequence] = []
    for batch in batches:
        targets = recode(batch, search.scoring.alphabet)
        hits = _scan_batch((search, targets, seen + len(targets)), chosen, threads)
        records, places = np.unique(hits["target"], return_inverse=True)
        tables.append(hits.with_columns(target=len(kept) + places, record=seen + hits["target"]))
        kept += targets.select(records)
        seen += len(targets)
    return Table.concatenate(tables), SequenceSet.of(kept, search.scoring.alphabet), seen


def _scoring(database: SequenceSet, options: dict[str, Any]) -> Scoring:
    """As for `align`, but by default mismatches and gaps cost enough to keep chance hits short."""
    given = {key: value for key, value in options.items() if value is not None}
    if not given and database.alphabet not in (DNA, PROTEIN):
        shares = usual_composition(database)
        same = min(float(shares @ shares), 0.95)
        cost = ceil(4 * same / (1 - same))
        given = {"mismatch": -cost, "gap_open": 2 * cost + 1, "gap_extend": cost}
    scoring = choose_scoring(database.alphabet, **given)
    if set(given) == {"matrix"} and given["matrix"] is not scoring and scoring.name in USUAL_GAPS:
        opening, extension = USUAL_GAPS[scoring.name]
        return replace(scoring, gap_open=opening, gap_extend=extension)
    return scoring


def find_hits(
    queries: SequenceSet,
    batches: Iterator[SequenceSet],
    *,
    evalue: float,
    max_hits: int | None,
    strand: Strand | None,
    composition: bool,
    seed: int,
    threads: int | None,
    **scoring_options: Any,
) -> Alignments:
    """The hits with their paths, by query and then by E-value."""
    if not 0 < evalue < inf or (max_hits is not None and max_hits < 1):
        raise OptionError("`evalue` and `max_hits` are positive numbers")
    queries, first = share_alphabet([queries, next(batches)])
    scoring = _scoring(first, scoring_options)
    scheme_of(scoring, "local")  # refuses what the kernels cannot do
    strand = strand or ("both" if queries.alphabet.complement else "forward")
    strands = choose_strands(queries.alphabet, strand)
    shares = usual_composition(first)
    statistics = statistics_of(scoring, shares, seed, threads)
    log.info("%s; %s", describe_scoring(scoring), statistics)

    stranded = queries.with_other_strands() if any(strands) else queries
    numbers = np.flatnonzero(queries.lengths)
    chosen = np.concatenate([len(stranded) - 1 - numbers if turn else numbers for turn in strands])
    bias = Bias(scoring, shares) if composition else None
    search = _Search(stranded, scoring, statistics, bias, evalue, len(strands))
    hits, targets, size = _scan(search, chosen, chain([first], batches), threads)
    hits = hits[search.evalues(hits, size) <= evalue]

    pairs = hits["query"], hits["target"]
    found = align_pairs(
        stranded, targets, pairs, scoring, mode="local", paths=True, threads=threads
    )
    if bias:
        spans = np.stack([found.a_start, found.a_end, found.b_start, found.b_end], 1)
        spans += record_ranges(stranded, targets, pairs)[:, [0, 0, 2, 2]]
        worth = np.minimum(hits["worth"], bias.of_spans(stranded, targets, spans))
        hits = hits.with_columns(worth=worth)

    reverse = hits["query"] >= len(queries)
    records = np.where(reverse, len(stranded) - 1 - hits["query"], hits["query"])
    evalues = search.evalues(hits, size)
    order = np.lexsort((reverse, hits["record"], -hits["score"], evalues, records))
    order = order[evalues[order] <= evalue]
    ranks = np.arange(len(order)) - np.searchsorted(records[order], records[order])
    order = order[ranks < (max_hits or inf)]
    extra = {
        "evalue": np.char.mod("%.3g", evalues[order]).astype(float),
        "bits": statistics.bits(hits["score"][order]).round(1),
    }
    return Alignments(
        *(queries, targets, scoring, "local", records[order], hits["target"][order]),
        *(reverse[order], found.take(order), extra, hits["record"][order]),
    )


@public_call
def search(
    queries: SequenceLike,
    database: SequenceLike | os.PathLike[str],
    *,
    evalue: float = 0.05,
    max_hits: int | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    strand: Strand | None = None,
    composition: bool = True,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Matches:
    """Align each query (A) with every record (B) by Smith-Waterman, and keep the unlikely hits.

    A `pathlib.Path` is read in batches, however large. DNA is searched on both strands.
    Unless `composition` is off, E-values allow for biased and low-complexity sequence.

    >>> search("MKWVTFISLLFLFSSAYS", {"x": "GGMKWVTFISLLFLFGG", "y": "PEPTIDE"})["b_name"].tolist()
    ['x']
    """
    alphabet = alphabet or (matrix.alphabet if isinstance(matrix, Scoring) else None)
    if isinstance(database, os.PathLike):
        (first,) = as_sets(queries, alphabet=alphabet, many=True)
        batches = read_batches(database, alphabet=alphabet)
    else:
        first, second = as_sets(queries, database, alphabet=alphabet, many=True)
        batches = iter([second])
    return find_hits(
        first,
        batches,
        evalue=evalue,
        max_hits=max_hits,
        strand=strand,
        composition=composition,
        seed=seed,
        threads=threads,
        matrix=matrix,
        match=match,
        mismatch=mismatch,
        gap_open=gap_open,
        gap_extend=gap_extend,
        preset=preset,
    ).matches
