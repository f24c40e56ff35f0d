"""Sequences against sequences, a batch of the database at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqpat.alignment import Alignments
from seqpat.alignment.circles import transposed
from seqpat.alignment.codons import Codons
from seqpat.compute import require_memory
from seqpat.core import Array, Scoring, SequenceSet, Table
from seqpat.core.tables import ranks_within
from seqpat.searching.batch import HIT_BYTES, Batch, Chance, Finder
from seqpat.searching.copies import Copies, Found
from seqpat.searching.credit import Credit
from seqpat.searching.excerpts import excerpts, text_columns
from seqpat.searching.frames import Frames
from seqpat.searching.hits import rounded_evalues
from seqpat.searching.lines import Lines
from seqpat.searching.scan import reaches


class _Part(NamedTuple):
    """The hits of one batch, with the query as A, and what is kept of their targets."""

    found: Found
    targets: SequenceSet


@dataclass(frozen=True, eq=False)
class Pipeline:
    queries: SequenceSet
    scoring: Scoring
    chance: Chance
    finder: Finder
    strands: tuple[bool, ...]
    translated: str | None = None
    """The side that is DNA where the other is protein: `a` for the queries, or `b`."""
    genetic_code: int = 1
    shares: Array | None = None
    """The usual composition, if E-values allow for another."""
    max_per_record: int | None = None
    max_hits: int | None = None
    threads: int | None = None

    def run(self, batches: Iterable[SequenceSet]) -> Alignments:
        """All that pass, by query and then by E-value."""
        chance, parts, seen, count = self.chance, [], 0, 0
        for targets in batches:
            size = len(targets.codes) if chance.by_length else len(targets)
            chance = replace(chance, size=chance.size + size / (3 if self.translated == "b" else 1))
            parts.append(self._search(targets, chance, seen))
            seen, count = seen + len(targets), count + len(parts[-1].found.rows)
            require_memory(count * HIT_BYTES, "so many hits", "lower `evalue` or split the queries")
        return self._alignments(parts, chance)

    @cached_property
    def _query_frames(self) -> Frames:
        return Frames.of(self.queries, self.strands, self.genetic_code)

    def _reach(self, circles: SequenceSet, others: SequenceSet, scoring: Scoring) -> int:
        return int(reaches(others, scoring).max(initial=0)) if circles.circular.any() else 0

    def _lines(self, targets: SequenceSet) -> tuple[Lines, Lines]:
        queries, scoring = self.queries, self.scoring
        if self.translated == "a":
            a = Lines.of_frames(self._query_frames)
            return a, Lines.of(targets, self._reach(targets, a.sequences, scoring))
        if self.translated == "b":
            reach = self._reach(targets, queries, scoring)
            b = Lines.of_frames(Frames.of(targets, self.strands, self.genetic_code, reach))
            return Lines.of(queries, self._reach(queries, b.sequences, transposed(scoring))), b
        a = Lines.of(queries, self._reach(queries, targets, transposed(scoring)), self.strands)
        return a, Lines.of(targets, self._reach(targets, a.sequences, scoring))

    def _search(self, targets: SequenceSet, chance: Chance, seen: int) -> _Part:
        a, b = self._lines(targets)
        batch = Batch(
            a.sequences, b.sequences, self.scoring, chance, a.lengths, b.lengths, self.threads
        )
        rows, aligned = found = self._hits(batch, a, b)
        columns = {
            "query": a.records[rows["a"]],
            "record": seen + b.records[rows["b"]],
            "m": a.lengths[rows["a"]],
            "n": b.lengths[rows["b"]],
            "line": rows["a"] if a.frames else a.records[rows["a"]],
            "place": b.on_record(rows["b"], aligned.b_start, aligned.b_end)[0],
        }
        table = Table(columns | {key: rows[key] for key in ("b", "reverse", "credit", "face")})
        if frames := a.frames or b.frames:
            codons = frames.codons(rows["a" if a.frames else "b"])
            table = table.with_columns(origin=codons.origin, length=codons.length)
        table = table.with_aside(**text_columns(self.queries, targets, found))
        table, aligned = self._best(Found(table, aligned), chance, last=False)
        kept, places, starts = excerpts(b.sequences if b.frames else targets, table["b"], aligned)
        return _Part(Found(table.with_columns(b=places), aligned.shifted(0, -starts)), kept)

    def _hits(self, batch: Batch, a: Lines, b: Lines) -> Found:
        """With the columns `credit` and `face`. Copies lie apart on the record or else the DNA."""
        given, swapped = self.finder(batch), self.translated == "a"
        query, target = given["query"], given["target"]
        in_query = given.get("query_start", 0), given.get("query_end", a.sequences.lengths[query])
        sides = [(query, *in_query), (target, given["start"], given["end"])]
        keys = [
            side + key for side in ("ba" if swapped else "ab") for key in ("", "_start", "_end")
        ]
        windows = Table(dict(zip(keys, sides[0] + sides[1], strict=True)))
        windows, passing = windows.with_columns(least=batch.least(query, target)), None
        if "score" in given:
            windows = windows[given["score"] > windows["least"]]
            passing = np.ones(len(windows), bool)
        scoring = transposed(self.scoring) if swapped else self.scoring
        apart = self.max_per_record is not None
        copies = Copies(*((b, a) if swapped else (a, b)), scoring, apart, self.threads)
        found = copies.in_windows(windows, passing)
        scores = found.aligned.score
        found = Found(found.rows.with_columns(credit=scores, face=scores), found.aligned)
        if self.shares is not None and len(scores):
            found = Credit(scoring, self.shares).of(copies, found)
        found = copies.from_first_lap(found)
        rows = found.rows.with_columns(reverse=copies.reverse(found.rows))
        if swapped:
            return Found(rows.with_columns(a=rows["b"], b=rows["a"]), found.aligned.swapped())
        return Found(rows, found.aligned)

    def _best(self, found: Found, chance: Chance, *, last: bool) -> Found:
        """Those to report, in order and with their `evalue`, if the database ends here.

        A record's best are those of highest score that pass, which only the `last` call can tell.
        """
        rows, aligned = found
        evalues = chance.evalues(rows["credit"], rows["m"], rows["n"])
        worst = np.maximum(evalues, chance.evalues(rows["face"], rows["m"], rows["n"]))
        ties = aligned.a_start, rows["line"], rows["place"], rows["reverse"], rows["record"]
        order = np.lexsort((*ties, -aligned.score, evalues, rows["query"]))
        order = order[worst[order] <= chance.evalue]
        if self.max_per_record and last:
            pairs = rows["query"] * (rows["record"].max(initial=0) + 1) + rows["record"]
            by_score = np.argsort(-aligned.score[order], kind="stable")
            ranks = ranks_within((2 * pairs + rows["reverse"])[order[by_score]])
            order = order[np.sort(by_score[ranks < self.max_per_record])]
        if self.max_hits and (last or not self.max_per_record):
            order = order[ranks_within(rows["query"][order]) < self.max_hits]
        return Found(rows.with_columns(evalue=evalues), aligned).take(order)

    def _alignments(self, parts: list[_Part], chance: Chance) -> Alignments:
        firsts = np.cumsum([0, *(len(part.targets) for part in parts)])
        placed = [
            Found(found.rows.with_columns(b=first + found.rows["b"]), found.aligned)
            for (found, _), first in zip(parts, firsts[:-1], strict=True)
        ]
        rows, aligned = self._best(Found.joined(placed), chance, last=True)
        a = self._query_frames.proteins if self.translated == "a" else self.queries
        b = SequenceSet.concatenate(part.targets for part in parts)
        reverse, codons = rows["reverse"], None
        if side := self.translated:
            records = rows["query" if side == "a" else "record"]
            codons = Codons(side, records, rows["origin"], reverse, rows["length"])
            reverse = np.zeros_like(reverse)
        extra = {
            "evalue": rounded_evalues(rows["evalue"]),
            "bits": chance.statistics.bits(aligned.score).round(1),
        }
        return Alignments(
            *(a, b, self.scoring, "local", rows["line"], rows["b"], reverse, aligned),
            extra=extra | dict(rows.aside),
            b_numbers=rows["record"],
            codons=codons,
        )
