"""The hits of a query as the rows of its family, and the result of a search that iterates."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from seqpat.alignment import Aligned
from seqpat.core import DNA, Array, Content, MultipleAlignment, Sequence, SequenceSet
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.core.sets import position_of
from seqpat.errors import OptionError
from seqpat.hmm.profiles import Profiles
from seqpat.hmm.profiles.estimation import Rows
from seqpat.hmm.profiles.slots import slots_of
from seqpat.searching.domains import Domains


class Members(NamedTuple):
    """The aligned parts of hits, end to end and on their queries' strand."""

    codes: Array
    slots: Array
    offsets: Array

    @classmethod
    def of(
        cls, paths: Aligned, texts: SequenceSet, records: Array, reverse: Array, sizes: Array
    ) -> "Members":
        """From each path's record in `texts`, its strand, and the length of its query."""
        lengths = paths.b_end - paths.b_start
        (rows, steps), offsets = ragged_indices(lengths), offsets_of(lengths)
        places = (paths.b_start[rows] + steps) % texts.lengths[records][rows]
        codes, slots = texts.codes[texts.offsets[records][rows] + places], slots_of(paths)
        if texts.alphabet == DNA:
            turned, mirror = reverse[rows], offsets[rows + 1] - 1 - steps
            codes = np.where(turned, DNA.complement_codes[codes[mirror]], codes)
            slots = np.where(turned, 2 * sizes[rows] - slots[mirror], slots)
        return cls(codes, slots.astype(np.int32), offsets)

    def under(self, query: Sequence, start: int, end: int) -> Rows:
        """The query, and then the hits from `start` to `end`. Each slot serves as a column."""
        slots, offsets = (
            np.arange(2 * len(query) + 1, dtype=np.int32),
            self.offsets[start : end + 1],
        )
        own = slice(offsets[0], offsets[-1])
        return Rows(
            np.append(query.codes, self.codes[own]),
            np.append(0, len(query) + offsets - offsets[0]),
            np.append(slots[1::2], self.slots[own]),
            query.alphabet,
            slots % 2 == 1,
        )


@dataclass(frozen=True, eq=False, repr=False)
class IteratedHits(Domains):
    """The hits of each query's last round. `round` tells when each joined its profile, if ever."""

    profiles: Profiles = field(kw_only=True)
    """Those that found them."""

    formats: ClassVar[tuple[str, ...]] = (*Domains.formats, "hmm", "stockholm", "a3m")

    def family(self, query: int | str = 0) -> MultipleAlignment:
        """A query, by position or name, over the hits that joined it. Those are NAME/FIRST-LAST."""
        queries = self.found.a
        k = position_of(query, queries.names) if isinstance(query, str) else query
        own = queries[k]
        hits = self[(self["a_record"] == k % len(queries)) & (self["round"] > 0)]
        found, sizes = hits.alignments, np.full(len(hits), len(own))
        members = Members.of(found.aligned, found.b, found.b_records, found.reverse, sizes)
        rows, spans = members.under(own, 0, len(hits)), (hits["b_start"] + 1, hits["b_end"])
        ends = np.where(hits["strand"] == "-", spans[::-1], spans)
        names = own.name, *map("{}/{}-{}".format, hits["b_name"], *ends)
        about = own.description, *(found.b.descriptions[b] for b in found.b_records)
        records = SequenceSet(rows.codes, rows.offsets, own.alphabet, names, descriptions=about)
        return MultipleAlignment.of_slots(records, rows.columns, len(own))

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            if form in Domains.formats:
                yield from super().contents([form])
            elif form == "hmm":
                yield from self.profiles.contents([form])
            else:
                check_families(form, len(self.profiles))
                for k in range(len(self.profiles)):
                    yield from self.family(k).contents([form])


def check_families(form: str, queries: int) -> None:
    if form == "a3m" and queries > 1:
        raise OptionError("A3M holds the family of one query", "pick one, or write Stockholm")
