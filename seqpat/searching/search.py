"""`search`: the best local alignment of each query with each record, where chance is unlikely."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from seqpat.alignment import Aligned, Alignments, ScoringOptions, align_pairs, choose_scoring
from seqpat.alignment.scheme import scheme_of
from seqpat.alignment.views import describe_scoring
from seqpat.compute import Client, log, public_call, require_memory, run_tasks
from seqpat.core import (
    DNA,
    PROTEIN,
    Alphabet,
    Array,
    Scoring,
    Sequence,
    SequenceLike,
    SequenceSet,
    Strand,
    Table,
)
from seqpat.core.encoding import recode
from seqpat.core.options import at_least
from seqpat.core.previews import counted
from seqpat.errors import LimitError, OptionError
from seqpat.io import as_sets, read_batches
from seqpat.io.matrices import MatrixLike
from seqpat.searching.credit import Credit
from seqpat.searching.hits import Hits
from seqpat.searching.scan import Block, as_lines, block_scores, blocks
from seqpat.searching.significance import simulated
from seqpat.stats.blast_constants import USUAL_GAPS
from seqpat.stats.karlin import KarlinAltschul, published, usual_composition

_HIT_BYTES = 1000  # a hit's row, its path and its CIGAR
_MISMATCH_WEIGHT, _MOST_ALIKE = 4, 0.95
"""By default, unrelated streams lose this many times as much by mismatches as they gain by matches.
A stream of nearly one symbol is taken to match itself no more often than the second figure."""
_GAP_IN_MATCHES = 3  # under a matrix for other symbols, an opening costs so many of its best pairs
_NO_HITS = Table(dict.fromkeys(("query", "target", "length", "score"), np.empty(0, int)))


@dataclass(frozen=True)
class _Search:
    queries: SequenceSet
    """With their other strands, if those are searched."""
    strands: tuple[bool, ...]
    scoring: Scoring
    statistics: KarlinAltschul
    credit: Credit | None
    evalue: float

    @property
    def chosen(self) -> Array:
        """The queries that are not empty, on each strand to search."""
        count = len(self.queries)
        given = np.flatnonzero(self.queries.lengths[: count // (1 + any(self.strands))])
        return np.concatenate([count - 1 - given if reverse else given for reverse in self.strands])

    def size(self, targets: SequenceSet) -> int:
        """A database's size. DNA is cut into records anywhere, so there it is the bases."""
        return len(targets.codes) if self.scoring.alphabet == DNA else len(targets)

    def trials(self, size: int, lengths: Array) -> Array:
        """How many pairs with a record of each length the whole search is worth."""
        records = size / lengths if self.scoring.alphabet == DNA else size
        return np.asarray(records * len(self.strands))

    def evalues(self, hits: Table, size: int) -> Array:
        """In a database of this size."""
        lengths = self.queries.lengths[hits["query"]], hits["length"]
        trials = self.trials(size, hits["length"])
        return np.asarray(self.statistics.evalue(hits["score"], *lengths, trials))

    def passing(self, hits: Table, size: int) -> Table:
        return hits[self.evalues(hits, size) <= self.evalue]


class _Batch(NamedTuple):
    search: _Search
    lines: tuple[SequenceSet, SequenceSet]
    """The queries and the targets, as they are scanned."""
    lengths: Array
    """The targets' own."""
    size: int
    """That of the database so far, these included."""


def _candidates(batch: _Batch, block: Block) -> Table:
    """The pairs that pass at face value if the database ends here. E-values can only rise."""
    search, lines, lengths, size = batch
    scores = block_scores(*lines, search.scoring, block)
    sides = search.queries.lengths[block.queries], lengths[block.targets].min()
    least = search.statistics.least_score(search.evalue, *sides, search.trials(size, sides[1]))
    rows, columns = np.nonzero(scores > np.maximum(least, 0)[:, None])
    i, j = block.queries[rows], block.targets[columns]
    hits = {"query": i, "target": j, "length": lengths[j], "score": scores[rows, columns]}
    return search.passing(Table(hits), size)


def _scan_batch(search: _Search, targets: SequenceSet, size: int, threads: int | None) -> Table:
    queries, scoring = search.queries, search.scoring
    lines = as_lines(queries, targets, scoring), as_lines(targets, queries, scoring)
    tasks = list(blocks(lines[0], search.chosen, lines[1], scoring))
    batch = _Batch(search, lines, targets.lengths, size)
    found = run_tasks(_candidates, batch, tasks, threads=threads, label="searching", portable=True)
    tables, count = [_NO_HITS], 0
    for hits in found:
        tables.append(hits)
        count += len(hits)
        require_memory(count * _HIT_BYTES, "so many hits", "lower `evalue` or split the queries")
    return Table.concatenate(tables)


def _scan(
    search: _Search, batches: Iterable[SequenceSet], threads: int | None
) -> tuple[Table, SequenceSet, int]:
    """The candidates, the only records that are kept for them, and the database's size."""
    tables, seen, size = [], 0, 0
    kept: list[Sequence] = []
    for batch in batches:
        targets = recode(batch, search.scoring.alphabet)
        size += search.size(targets)
        hits = _scan_batch(search, targets, size, threads)
        records, places = np.unique(hits["target"], return_inverse=True)
        tables.append(hits.with_columns(target=len(kept) + places, record=seen + hits["target"]))
        kept += targets.select(records)
        seen += len(targets)
    passing = search.passing(Table.concatenate(tables), size)
    return passing, SequenceSet.of(kept, search.scoring.alphabet), size


def _traced(
    search: _Search, hits: Table, targets: SequenceSet, size: int, threads: int | None
) -> tuple[Aligned, Array]:
    """The path and the E-value of each."""

    def passes(rows: Array, scores: Array) -> Array:
        return search.evalues(hits[rows].with_columns(score=scores), size) <= search.evalue

    queries, pairs = search.queries, np.array([hits["query"], hits["target"]])
    try:
        found = align_pairs(
            queries, targets, (*pairs,), search.scoring, mode="local", paths=True, threads=threads
        )
    except LimitError as error:  # that of two huge circles, whose cure is an option of `align`
        error.cure = "search with parts of the query"
        raise
    scores = found.score
    if search.credit and len(hits):
        found, scores = search.credit.of(queries, targets, pairs, found, passes, threads)
    return found, search.evalues(hits.with_columns(score=scores), size)


def _alignments(
    search: _Search, queries: SequenceSet, batches: Iterable[SequenceSet], threads: int | None
) -> Alignments:
    """All that pass, by query and then by E-value."""
    hits, targets, size = _scan(search, batches, threads)
    found, evalues = _traced(search, hits, targets, size, threads)
    reverse = hits["query"] >= len(queries)
    records = np.where(reverse, len(search.queries) - 1 - hits["query"], hits["query"])
    order = np.lexsort((reverse, hits["record"], -found.score, evalues, records))
    extra = {
        "evalue": np.char.mod("%.3g", evalues).astype(float),
        "bits": search.statistics.bits(found.score).round(1),
    }
    return Alignments(
        *(queries, targets, search.scoring, "local", records, hits["target"], reverse, found),
        extra=extra,
        b_numbers=hits["record"],
    )[order[evalues[order] <= search.evalue]]


def _scoring(database: SequenceSet, options: ScoringOptions) -> Scoring:
    """As for `align`, but by default mismatches and gaps cost enough to keep chance hits short."""
    other_symbols = database.alphabet not in (DNA, PROTEIN)
    if other_symbols and not options.given:
        shares = usual_composition(database)
        same = min(float(shares @ shares), _MOST_ALIKE)
        cost = ceil(_MISMATCH_WEIGHT * same / (1 - same))
        options = ScoringOptions(mismatch=-cost, gap_open=2 * cost + 1, gap_extend=cost)
    scoring = choose_scoring(database.alphabet, options)
    only_a_matrix = set(options.given) == {"matrix"} and options.matrix is not scoring
    if only_a_matrix and scoring.name in USUAL_GAPS:
        opening, extension = USUAL_GAPS[scoring.name]
        scoring = replace(scoring, gap_open=opening, gap_extend=extension)
    elif only_a_matrix and other_symbols:
        best = float(scoring.unscaled(scoring.table.max()))
        scoring = replace(scoring, gap_open=_GAP_IN_MATCHES * best, gap_extend=best)
    scheme_of(scoring, "local")  # refuses what the kernels cannot do
    return scoring


def _inputs(
    queries: SequenceLike, database: SequenceLike, alphabet: Alphabet | str | None
) -> tuple[SequenceSet, SequenceSet, Iterable[SequenceSet]]:
    """The queries and the database's first batch, over one alphabet, and its other batches."""
    if isinstance(database, os.PathLike):
        database = read_batches(database, alphabet=alphabet)
    rest: Iterable[SequenceSet] = ()
    if isinstance(database, Iterator):
        items, head = database, list(islice(database, 1))
        in_batches = head and isinstance(head[0], SequenceSet)
        database, rest = (head[0], items) if in_batches else (chain(head, items), ())
    first, second = as_sets(queries, database, alphabet=alphabet, many=True)
    return first.without_gaps(), second.without_gaps(), map(SequenceSet.without_gaps, rest)


@public_call
def search(
    queries: SequenceLike,
    database: SequenceLike,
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
) -> Hits:
    """Align each query (A) with every record (B) by Smith-Waterman, and keep the unlikely hits.

    A `pathlib.Path` is read in batches, however large; an iterator of sets, such as
    `seqpat.io.read_batches` gives, is taken a set at a time. DNA is searched on both strands.
    Unless `composition` is off, E-values allow for biased composition and tandem repeats.

    >>> database = {"x": "MVHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFF", "y": "PEPTIDE"}
    >>> search("VHLTPEEKSAVTALWGKVNVDEVGG", database)["b_name"].tolist()
    ['x']
    """
    if not 0 < evalue < inf:
        raise OptionError(f"`evalue` is a positive number, not {evalue:g}")
    at_least(1, max_hits=max_hits)
    options = ScoringOptions(None, None, matrix, match, mismatch, gap_open, gap_extend, preset)
    asked, first, rest = _inputs(queries, database, options.alphabet_or(alphabet))
    strands = asked.alphabet.strands(strand)
    scoring, shares = _scoring(first, options), usual_composition(first)
    statistics = published(scoring) or simulated(scoring, shares, seed, threads)
    log.info("%s; %s", describe_scoring(scoring), statistics)

    stranded, circular = asked, asked.circular
    if any(strands):
        stranded = replace(asked.with_other_strands(), circular=np.append(circular, circular[::-1]))
    credit = Credit(scoring, shares) if composition else None
    prepared = _Search(stranded, strands, scoring, statistics, credit, evalue)
    found = _alignments(prepared, asked, chain([first], rest), threads)
    if max_hits:
        ranks = np.arange(len(found)) - found.a_records.searchsorted(found.a_records)
        found = found[ranks < max_hits]
    log.info("%s with an E-value up to %g", counted(len(found), "hit"), evalue)
    return Hits.of(found)
