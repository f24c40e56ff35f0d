"""Search, build a profile of each query's sure hits, and search again until nothing new comes.

A profile has a match state for each symbol of its query, in every round, as in PSI-BLAST
(Altschul and others 1997) and jackhmmer.
"""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from seqpat.compute import log, run_tasks
from seqpat.core import Array, SequenceSet, Table
from seqpat.core.previews import counted
from seqpat.errors import DataError
from seqpat.hmm.profiles import Profile, Profiles, calibrated
from seqpat.hmm.profiles.estimation import Rows, estimated
from seqpat.hmm.profiles.profile import BACKGROUNDS
from seqpat.searching.copies import Found
from seqpat.searching.domains import ProfileSearch
from seqpat.searching.excerpts import excerpts
from seqpat.searching.inputs import Inputs
from seqpat.searching.members import IteratedHits, Members
from seqpat.stats.karlin import usual_composition

INCLUSION = 0.002
"""The E-value up to which a hit joins its query's profile, unless another is given."""
_IN_MEMORY = 1 << 28  # bytes of the database; more go to a temporary file
_TRIALS = 200  # random sequences for each profile's E-values
_NONE = np.empty(0, np.int64)


class _Replayed:
    """Batches that can be read any number of times, though their source is read once."""

    def __init__(self, source: Iterator[SequenceSet], file: IO[bytes]) -> None:
        self.source, self.file, self.count = source, file, 0

    def __iter__(self) -> Iterator[SequenceSet]:
        self.file.seek(0)
        yield from (pickle.load(self.file) for _ in range(self.count))
        for batch in self.source:
            pickle.dump(batch, self.file, pickle.HIGHEST_PROTOCOL)
            self.count += 1
            yield batch


def _first_rounds(known: Table, hits: Table) -> Array:
    """For each hit, the round of a known one of its query that it overlaps, or else 0."""
    both = Table.concatenate([known, hits])
    pairs = np.unique([both["query"], both["record"]], axis=1, return_inverse=True)[1].ravel()
    shifts, size = pairs * (both["end"].max(initial=0) + 1), len(known)
    starts, ends = both["start"] + shifts, both["end"] + shifts
    order = starts[:size].argsort()
    before = starts[order].searchsorted(ends[size:])
    overlaps = np.append(0, ends[order])[before] > starts[size:]
    return np.asarray(np.append(0, known["round"][order])[before] * overlaps)


def _built(shared: tuple[Array, int], task: tuple[Rows, str]) -> Profile:
    (background, seed), (rows, name) = shared, task
    return calibrated(estimated(rows, background, name, remote=True), seed, _TRIALS)


class _Rounds:
    """What the rounds so far have found. Queries drop out as they find nothing new."""

    def __init__(self, inputs: Inputs, search: Callable[..., ProfileSearch], seed: int) -> None:
        self.inputs, self.queries, self.search, self.seed = inputs, inputs.queries, search, seed
        self.active, self.size = np.flatnonzero(self.queries.lengths), 0
        self.profiles: dict[int, Profile] = {}
        self.known = Table(dict.fromkeys(("query", "record", "start", "end", "round"), _NONE))
        self.members = Members(self.queries.codes[:0], _NONE.astype(np.int32), np.zeros(1, int))
        self.owners = _NONE
        """The query of each of the members."""
        self.parts: list[Found] = []
        self.texts: list[SequenceSet] = []

    def build(self, threads: int | None) -> None:
        queries, active = self.queries, self.active.tolist()
        background = BACKGROUNDS.get(queries.alphabet, usual_composition(self.inputs.first))
        spans = self.owners.searchsorted([self.active, self.active + 1]).T.tolist()
        tasks = (
            (self.members.under(queries[k], *span), queries.names[k])
            for k, span in zip(active, spans, strict=True)
        )
        built = run_tasks(
            *(_built, (background, self.seed), tasks),
            threads=threads,
            label="building profiles",
            total=len(active),
            portable=True,
        )
        self.profiles.update(zip(active, built, strict=True))

    def search_with(self, chosen: Array, evalue: float) -> ProfileSearch:
        """Alignments and their identity are with the queries, and not a consensus."""
        asked = self.queries.select(chosen)
        profiles = Profiles.of(map(self.profiles.__getitem__, chosen.tolist()))
        profiles = replace(profiles, consensus=asked.codes, descriptions=asked.descriptions)
        return self.search(profiles, self.inputs._replace(queries=asked), evalue=evalue)

    def run(self, number: int, evalue: float, inclusion: float, *, last: bool) -> Table:
        """Search with the active queries, and give the hits that are new."""
        search = self.search_with(self.active, max(evalue, inclusion))
        found, texts, self.size = search.gathered()
        rows, paths = search.judged(found, self.size)
        queries, step = self.active[rows["profile"]], 3 if self.inputs.translated else 1
        spans = {
            "start": rows["place"],
            "end": rows["place"] + step * (paths.b_end - paths.b_start),
        }
        hits = Table({"query": queries, "record": rows["record"], **spans, "round": 0 * queries})
        joins = np.maximum(rows["sequence_evalue"], rows["conditional_evalue"]) <= inclusion
        first = _first_rounds(self.known, hits)
        hits = hits.with_columns(round=joins * np.where(first, first, number))
        new: Table = hits[joins & (first == 0)]
        self.known, self.active = Table.concatenate([self.known, new]), np.unique(new["query"])

        found = Found(rows.with_columns(profile=queries).with_aside(round=hits["round"]), paths)
        goes_on = np.isin(queries, self.active) & (not last)
        self._keep(found.take(~goes_on), texts)
        rows, paths = found.take(goes_on & joins)
        self.owners, sizes = rows["profile"], self.queries.lengths[rows["profile"]]
        self.members = Members.of(paths, texts, rows["b"], rows["reverse"], sizes)
        return new

    def _keep(self, found: Found, texts: SequenceSet) -> None:
        rows, paths = found
        kept, places, starts = excerpts(texts, rows["b"], paths)
        held = sum(map(len, self.texts))
        self.parts.append(Found(rows.with_columns(b=held + places), paths.shifted(0, -starts)))
        self.texts.append(kept)

    def result(self, evalue: float) -> IteratedHits:
        (rows, paths), asked = Found.joined(self.parts), np.flatnonzero(self.queries.lengths)
        found = Found(rows.with_columns(profile=asked.searchsorted(rows["profile"])), paths)
        search = self.search_with(asked, evalue)
        hits = search.result(found, SequenceSet.concatenate(self.texts), self.size)
        own = {field.name: getattr(hits, field.name) for field in fields(hits)}
        return IteratedHits(**own, profiles=Profiles.of(search.profiles))


def _report(number: int, new: Table, queries: int) -> None:
    records = len(np.unique([new["query"], new["record"]], axis=1).T)
    added = f"{counted(len(new), 'new hit')} in {counted(records, 'record')}"
    whose = f", for {len(np.unique(new['query'])):,} of {queries:,} queries" * (queries > 1)
    log.info("round %d: %s", number, added + whose if len(new) else "nothing new")


def iterated(
    inputs: Inputs,
    search: Callable[..., ProfileSearch],
    iterations: int,
    *,
    evalue: float,
    inclusion: float | None,
    seed: int,
    threads: int | None,
) -> IteratedHits:
    """`search` is `ProfileSearch` with its other options."""
    if inputs.translated == "a":
        raise DataError("`iterations` cannot search proteins with DNA", "translate the queries")
    if not len(inputs.queries.codes):
        raise DataError("the queries have no letters to build a profile from")
    inclusion = min(INCLUSION, evalue) if inclusion is None else inclusion
    with SpooledTemporaryFile(_IN_MEMORY) as file:
        rounds = _Rounds(inputs._replace(rest=_Replayed(iter(inputs.rest), file)), search, seed)
        for number in range(1, iterations + 1):
            rounds.build(threads)
            new = rounds.run(number, evalue, inclusion, last=number == iterations)
            _report(number, new, len(inputs.queries))
            if not len(new):
                break
        else:
            log.info("more `iterations` may find more")
        return rounds.result(evalue)
