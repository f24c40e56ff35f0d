"""Profiles against sequences, a batch at a time, with HMMER's E-values."""

from dataclasses import KW_ONLY, dataclass, field, replace

import numpy as np

from seqpat.alignment import Alignments, ScoringOptions, choose_scoring
from seqpat.alignment.codons import Codons
from seqpat.alignment.views import PROFILE
from seqpat.compute import require_memory
from seqpat.core import DNA, Array, SequenceSet, Table
from seqpat.core.tables import ranks_within
from seqpat.errors import DataError
from seqpat.hmm.profiles import Profiles
from seqpat.searching.batch import HIT_BYTES
from seqpat.searching.best import best_of, unbeaten
from seqpat.searching.copies import Found
from seqpat.searching.domains.result import Domains
from seqpat.searching.domains.scan import Filters, scan_lines, window_lengths
from seqpat.searching.domains.targets import scanned
from seqpat.searching.excerpts import excerpts, text_columns
from seqpat.searching.frames import Frames
from seqpat.searching.inputs import Inputs
from seqpat.searching.lines import Lines

_IN_WINDOWS = 3  # nhmmer's Forward filter passes so many times the share that hmmsearch's does
_FIRST_STAGE, _MOST = 20, 0.9
"""A loosened ungapped filter passes so many times the Forward filter's share, up to the second."""
_INCLUDED = 0.01  # the E-value up to which HMMER's tables count a domain as sure


@dataclass(frozen=True, eq=False)
class ProfileSearch:
    """The options are those of `search`."""

    profiles: Profiles
    """Calibrated ones."""
    inputs: Inputs
    """As `read_targets` gives them."""
    _: KW_ONLY
    evalue: float = 0.05
    gathering: bool = False
    best: bool = False
    max_hits: int | None = None
    max_per_record: int | None = None
    as_database: bool = False
    """Whether the sequences are the queries, as for hmmscan."""
    strands: tuple[bool, ...] = (False,)
    genetic_code: int = 1
    composition: bool = True
    filters: Filters = field(default_factory=Filters)
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.gathering and (lacking := np.isnan(self.profiles.gathering[:, 0])).any():
            name = self.profiles.names[lacking.argmax()]
            raise DataError(f"the profile {name!r} has no GA cut-off", "leave out `gathering`")

    @property
    def windows(self) -> bool:
        return self.inputs.first.alphabet == DNA or bool(self.inputs.first.circular.any())

    @property
    def side(self) -> str:
        """That of the sequences."""
        return "a" if self.as_database else "b"

    def run(self) -> Domains:
        return self.result(*self.gathered())

    def gathered(self) -> tuple[Found, SequenceSet, int]:
        """The domains that may be significant, what is kept of their records, and the size."""
        parts, kept, records, size, count, held = [], [], 0, 0, 0, 0
        for targets in self.inputs.batches:
            size += len(targets.codes) if self.windows else len(targets)
            (rows, aligned), texts = self._batch(targets, size)
            rows = rows.with_columns(record=records + rows["record"], b=held + rows["b"])
            parts.append(Found(rows, aligned))
            kept.append(texts)
            records, count, held = records + len(targets), count + len(rows), held + len(texts)
            require_memory(count * HIT_BYTES, "so many hits", "lower `evalue` or split the input")
        return Found.joined(parts), SequenceSet.concatenate(kept), size

    def _trials(self, which: Array, lengths: Array | int, size: int) -> Array:
        """How many chances a query has, given its own length and the size of the sequences."""
        if not self.windows:
            return np.full(len(which), len(self.profiles) if self.as_database else size)
        symbols = len(self.strands) * (lengths if self.as_database else size)
        trials = (symbols / window_lengths(self.profiles)[which]).clip(1)
        return np.asarray(trials * (len(self.profiles) if self.as_database else 1))

    def _chances(self, rows: Table, key: str) -> Array:
        _, _, tail, slope = self.profiles.calibrations[rows["profile"]].T
        return np.asarray(np.exp(-slope * (rows[key] - tail).clip(0)))

    def _significant(self, rows: Table, size: int) -> Array:
        """Whether each row's sequence is, unless the sequences grow."""
        if self.gathering:
            cuts = self.profiles.gathering[rows["profile"], 0]
            return np.asarray(rows["sequence_bits"] >= cuts)
        trials = self._trials(rows["profile"], rows["n"], size)
        return np.asarray(self._chances(rows, "sequence_bits") * trials <= self.evalue)

    def _loosened(self, size: int) -> Filters:
        """In a small search, HMMER's filters would stop hits that are significant."""
        trials = self._trials(np.arange(len(self.profiles)), 0, size).clip(1)
        wanted = 0 if self.gathering else np.minimum(self.evalue / trials, _MOST)
        forward = np.maximum(self.filters.forward * (_IN_WINDOWS if self.windows else 1), wanted)
        ungapped = np.maximum(self.filters.ungapped, _FIRST_STAGE * forward)
        return Filters(np.minimum(ungapped, _MOST), forward)

    def _batch(self, targets: SequenceSet, size: int) -> tuple[Found, SequenceSet]:
        """The domains of the significant sequences, and what is kept of those."""
        reach = int(window_lengths(self.profiles).max()) * self.windows
        if self.inputs.translated:
            lines = Lines.of_frames(Frames.of(targets, self.strands, self.genetic_code, reach))
        else:
            lines = Lines.of(targets, reach, self.strands)
        rows, aligned = scan_lines(
            *(self.profiles, scanned(lines.sequences, self.profiles), self._loosened(size)),
            windows=self.windows,
            composition=self.composition,
            threads=self.threads,
        )
        records = lines.records[rows["line"]]
        rows = rows.with_columns(record=records, n=targets.lengths[records])
        found = Found(rows, aligned).take(self._significant(rows, size))
        found = self._on_records(found, lines, targets)
        if self.windows:
            rows = found.rows
            pairs = (rows["profile"] * len(targets) + rows["record"]) * 2 + rows["reverse"]
            order = np.lexsort((rows["line"], rows["place"], -rows["bits"]))
            where = rows["place"], targets.parent_lengths[rows["record"]]
            turned = rows["reverse"] if lines.frames else None
            found = found.take(unbeaten(found.aligned, order, pairs, *where, turned))

        rows, aligned = found
        if not lines.frames:
            named = Found(rows.with_columns(a=rows["profile"], b=rows["record"]), aligned)
            shown, side = text_columns(self.inputs.queries, targets, named), f"{self.side}_"
            rows = rows.with_aside(**{key.replace("b_", side): v for key, v in shown.items()})
            if self.as_database:
                return Found(rows.with_columns(b=rows["record"]), aligned), targets
        texts, own = (lines.sequences, "line") if lines.frames else (targets, "record")
        kept, places, starts = excerpts(texts, rows[own], aligned)
        return Found(rows.with_columns(b=places), aligned.shifted(0, -starts)), kept

    def _on_records(self, found: Found, lines: Lines, targets: SequenceSet) -> Found:
        """With `reverse` and `place`. On the other strand of DNA, the profile is turned instead."""
        (rows, aligned), own = found, found.rows["line"]
        if lines.frames:
            codons = lines.frames.codons(own)
            place, _ = codons.span(aligned.b_start, aligned.b_end)
            columns = {"reverse": codons.reverse, "origin": codons.origin, "length": codons.length}
            return Found(rows.with_columns(place=place, **columns), aligned)
        lengths, reverse = lines.lengths[own], lines.reverse[own]
        aligned = aligned.shifted(0, aligned.b_start % lengths - aligned.b_start)
        aligned = aligned.turned(reverse, self.profiles.lengths[rows["profile"]], lengths)
        place = targets.starts[rows["record"]] + aligned.b_start
        return Found(rows.with_columns(place=place, reverse=reverse), aligned)

    def judged(self, found: Found, size: int) -> Found:
        """In order, with their E-values, and whether each is `wanted` or its sequence's `top`."""
        rows, aligned = found.take(self._significant(found.rows, size))
        query, target = (rows["profile"], rows["record"])[:: -1 if self.as_database else 1]
        pairs = np.unique(query * (target.max(initial=0) + 1) + target, return_inverse=True)[1]
        units, by_bits = np.arange(len(rows)) if self.windows else pairs, np.argsort(-rows["bits"])
        top = (ranks_within(units[by_bits]) == 0)[by_bits.argsort()]
        trials = self._trials(rows["profile"], rows["n"], size)
        chances = self._chances(rows, "bits")
        conditional = chances * (trials if self.windows else np.bincount(query, top)[query])
        total = self._chances(rows, "sequence_bits") * trials
        if self.gathering:
            wanted = sure = rows["bits"] >= self.profiles.gathering[rows["profile"], 1]
        else:
            wanted = top | (conditional <= self.evalue)
            sure = np.maximum(conditional, total) <= _INCLUDED
        evalues = {"evalue": chances * trials, "conditional_evalue": conditional}
        rows = rows.with_columns(query=query, pair=pairs, unit=units, sequence_evalue=total)
        rows = rows.with_columns(**evalues, top=top, wanted=wanted, sure=sure)
        ties = rows["reverse"], rows["place"], target, -rows["sequence_bits"]
        return Found(rows, aligned).take(np.lexsort((*ties, total, query)))

    def _alignments(self, found: Found, texts: SequenceSet) -> Alignments:
        (rows, aligned), a, b = found, self.inputs.queries, texts
        scoring = replace(choose_scoring(a.alphabet, ScoringOptions()), name=PROFILE)
        aligned = replace(aligned, score=np.rint(rows["bits"]).astype(np.int64))
        reverse, codons, sides = rows["reverse"], None, (rows["profile"], rows["b"])
        if self.inputs.translated:
            codons = Codons(self.side, rows["record"], rows["origin"], reverse, rows["length"])
            reverse = np.zeros_like(reverse)
        if self.as_database:
            a, b, sides = b, a, sides[::-1]
            aligned = aligned.swapped().turned(reverse, a.lengths[sides[0]], b.lengths[sides[1]])
        return Alignments(
            *(a, b, scoring, "local", *sides, reverse, aligned),
            extra={key: rows[key] for key in ("evalue", "bits")},
            b_numbers=None if self.as_database else rows["record"],
            codons=codons,
        )

    def _chosen(self, found: Found, texts: SequenceSet) -> Found:
        found = found.take(found.rows["wanted"])
        if self.best:
            found = found.take(best_of(self._alignments(found, texts), self.side))
        rows = found.rows
        order = np.lexsort((-rows["bits"], rows["evalue"]))
        strands = 2 * rows["pair"] + rows["reverse"]
        for most, groups in ((self.max_per_record, strands), (self.max_hits, rows["query"])):
            order = order[ranks_within(groups[order]) < most] if most else order
        return found.take(np.sort(order))

    def result(self, found: Found, texts: SequenceSet, size: int) -> Domains:
        rows, aligned = self.judged(found, size)
        which, own, tops = rows["profile"], rows["b"], np.flatnonzero(rows["top"])
        top = tops[rows["unit"][tops].argsort()][rows["unit"]]
        profiles = self.profiles.names, self.profiles.accessions, self.profiles.descriptions
        name, accession, description = (np.array(each, object)[which] for each in profiles)
        rows = rows.with_columns(
            **{f"top_{key}": rows[key][top] for key in ("evalue", "bits", "bias")},
            profile_name=name,
            accession=accession,
            profile_description=description,
            record_name=texts.name_array[own],
            record_description=np.array(texts.descriptions, object)[own],
        )
        bare = rows[rows["top"] & ~rows["wanted"]]
        chosen = self._chosen(Found(rows, aligned), texts)
        alignments = self._alignments(chosen, texts)
        return Domains.with_facts(alignments, chosen.rows, bare, self.side)
