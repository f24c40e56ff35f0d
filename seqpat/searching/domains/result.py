"""What a search with profiles gives."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from seqpat.alignment import Alignments
from seqpat.core import Content, Table
from seqpat.searching.domains.tables import FACTS, format_domtblout, format_tblout
from seqpat.searching.hits import Hits, rounded_evalues

_EVALUES = "evalue", "sequence_evalue", "conditional_evalue"
_SHOWN = "evalue", "bits", "bias", "conditional_evalue", "sequence_evalue", "sequence_bits"


@dataclass(frozen=True, eq=False, repr=False)
class Domains(Hits):
    """Hits of profiles, a row for each domain. A profile's side is its consensus."""

    facts: Table = field(kw_only=True)
    """What HMMER's tables tell besides, in the order of `found`."""
    bare: Table = field(kw_only=True)
    """The same of sequences that pass their cut-off while none of their domains does."""
    side: str = field(kw_only=True)
    """That of the sequences: `b`, or `a` if they were the queries."""

    formats: ClassVar[tuple[str, ...]] = (*Hits.formats, "tblout", "domtblout")

    @classmethod
    def with_facts(cls, found: Alignments, rows: Table, bare: Table, side: str) -> Self:
        table, step = found.matches, 3 if found.codons else 1
        margins = rows["before"], rows["after"]
        below, above = step * np.where(rows["reverse"], margins[::-1], margins)
        shown = {k: rounded_evalues(rows[k]) if k in _EVALUES else rows[k].round(1) for k in _SHOWN}
        extra = shown | {
            "envelope_start": (table[f"{side}_start"] - below).clip(0),
            "envelope_end": table[f"{side}_end"] + above,
            "accession": rows["accession"],
        }
        table = (found := replace(found, extra=extra | dict(rows.aside))).matches
        facts, bare = (Table({k: each[k] for k in FACTS if k in each}) for each in (rows, bare))
        aside = {**table.aside, "hit": np.arange(len(found))}
        along: Any = "record" if side == "b" else "query"
        return cls(
            table.columns, aside, found=found, facts=facts, bare=bare, side=side, along=along
        )

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            if form in Hits.formats:
                yield from super().contents([form])
                continue
            places, facts = self.alignments.matches, self.facts[self["hit"]]
            if form == "domtblout":
                yield form, format_domtblout(places, facts, self.side)
            else:
                bare = self.bare[: None if len(self) == len(self.found) else 0]
                yield form, format_tblout(places, facts, bare, self.side)
