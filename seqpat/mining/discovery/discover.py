"""Motifs that a set of sequences shares."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqpat.compute import public_call
from seqpat.core import (
    Alphabet,
    Array,
    Content,
    Motif,
    Regions,
    SequenceLike,
    SequenceSet,
    Strand,
    Table,
)
from seqpat.core.arrays import frozen, ragged_indices
from seqpat.core.intervals import line_columns, regions_on
from seqpat.core.options import at_least, require_probability
from seqpat.core.tables import strand_column
from seqpat.errors import DataError, OptionError
from seqpat.io import as_sets
from seqpat.io.findings import format_meme
from seqpat.kmers import kmer_length, kmer_track
from seqpat.mining.circles import at_least_rotations
from seqpat.mining.composition import perplexity, require_definite
from seqpat.mining.discovery.dataset import SCALE, WIDEST, Dataset, lay_out, mask
from seqpat.mining.discovery.genetic import Effort, MotifSearch, Population, best_motif
from seqpat.mining.duplicates import content_order
from seqpat.mining.relatives import families, note_relatives
from seqpat.stats.p_values import LEAST_P_VALUE

_USUAL_WIDEST = 30  # each further width that may be tried raises the bar for significance
_CENTRES = 20_000  # random places to seed at: many times what a niche usually takes
_REPORTED, _MASKED = 0.5, 0.1  # posteriors at which a site is listed, and hidden from later motifs
_LONGEST_SEED = 8  # a longer k-mer is seldom intact in the sites of a motif


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Discovery(Table):
    """A row for each motif. `counts`, `sites` and `motifs` are those of its rows."""

    all_counts: Mapping[str, Array]
    all_sites: Regions
    background: Array
    alphabet: Alphabet
    both_strands: bool

    formats = ("tsv", "meme", "bed", "gff3")
    figure = "logo"

    @property
    def counts(self) -> list[Array]:
        """For each motif, a row for each position and a column for each definite symbol."""
        return [frozen(self.all_counts[name]) for name in self["motif"]]

    @property
    def sites(self) -> Regions:
        sites = self.all_sites
        return Regions.concatenate(
            [sites[:0], *(sites[sites["motif"] == n] for n in self["motif"])]
        )

    @property
    def motifs(self) -> list[Motif]:
        """The weight matrices, which `find` searches for."""
        symbols = self.alphabet.symbols[: self.alphabet.definite]
        letters = "".join(symbols) if self.alphabet.unit == "letters" else symbols
        return [
            Motif(
                counts / counts.sum(axis=1, keepdims=True),
                letters,
                name=row["motif"],
                sites=row["sites"],
                background=self.background,
            )
            for row, counts in zip(self, self.counts, strict=True)
        ]

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        meme = format_meme(self, self.counts, self.background, self.alphabet, self.both_strands)
        parts: dict[str, Content] = {"tsv": self, "meme": meme}
        return ((form, parts.get(form, self.sites)) for form in formats)


class _FittedMotif(NamedTuple):
    counts: Array
    sites: Array
    evidence: float


class _Sources(NamedTuple):
    """How the records that are laid out come from those that were given."""

    given: SequenceSet
    origins: Array
    rows: Array
    """For each given record, where it or its copy is laid out."""


@public_call
def discover(
    sequences: SequenceLike,
    *,
    motifs: int = 3,
    width: int | None = None,
    min_width: int | None = None,
    max_width: int | None = None,
    strand: Strand | None = None,
    significance: float = 0.01,
    effort: float = 1,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Discovery:
    """Up to so many significant motifs: `motif`, `consensus`, `width`, `sites`, `score`, `p_value`.

    The score is the evidence in bits that the motif is real. The p-value is an upper bound that
    allows for the whole search.
    """
    require_probability(significance=significance)
    at_least(1, motifs=motifs)
    if not 0 < effort <= 1000:
        raise OptionError(f"`effort` is above 0 and at most 1,000, not {effort}")
    given = as_sets(sequences, alphabet=alphabet, many=True)[0].without_gaps()
    require_definite(given)
    both_strands = given.alphabet.uses_both_strands(strand)
    records, counted, sources = _leaders_first(given, both_strands, threads)
    widths = _widths(records, width, min_width, max_width)
    data = lay_out(records, both_strands, counted)
    leading = data.pieces[:, 0].searchsorted(data.starts[counted])
    search = MotifSearch(data._replace(pieces=data.pieces[:leading]), widths)
    relatives = MotifSearch(data._replace(pieces=data.pieces[leading:]), widths)
    rng = np.random.default_rng(seed)
    usual = Effort()
    work = Effort(
        math.ceil(usual.seeds * effort), tuple(math.ceil(n * effort) for n in usual.generations)
    )
    tries, found = math.log(widths[1] - widths[0] + 1), list[_FittedMotif]()
    while len(found) < motifs and len(centres := seed_places(records, search.data, rng)):
        best, counts, posteriors = search.fit(best_motif(search, centres, work, rng, threads), 10)
        if (evidence := best.evidence[0] - tries) < -math.log(significance):
            break
        least = min(_REPORTED, posteriors.max())
        share = posteriors.mean(keepdims=True).clip(max=1 - _MASKED)
        model = Population(best.sites[:, posteriors >= least], best.widths, share, best.evidence)
        more, _, beliefs = relatives.fit(model, 1)
        sites, posteriors = np.append(best.sites, more.sites), np.append(posteriors, beliefs)
        found.append(_FittedMotif(counts, sites[posteriors >= least], evidence))
        mask(data, records, sites[posteriors >= _MASKED, None] // 2 + np.arange(best.widths[0]))
    return _describe(sources, data, found)


def _leaders_first(
    given: SequenceSet, both_strands: bool, threads: int | None
) -> tuple[SequenceSet, int, _Sources]:
    """The distinct records, of which so many lead a family. Only those are evidence of a motif."""
    turned, origins = at_least_rotations(given)
    copies = content_order(turned)
    records = turned.select(copies.distinct)
    follows = families(records, both_strands, threads) != np.arange(len(records))
    order, counted = np.argsort(follows, kind="stable"), int(np.count_nonzero(~follows))
    note_relatives(len(given), counted)
    return records.select(order), counted, _Sources(given, origins, np.argsort(order)[copies.rows])


def _widths(
    records: SequenceSet, width: int | None, least: int | None, most: int | None
) -> tuple[int, int]:
    if width is not None and (least or most):
        raise OptionError("give `width`, or `min_width` and `max_width`, but not both")
    least, most = (least, most) if width is None else (width, width)
    if least is None:
        least = min(5 if perplexity(records) < 6 else 3, most or WIDEST)
    most = max(_USUAL_WIDEST, least) if most is None else most
    if not 2 <= least <= most <= WIDEST:
        raise OptionError(f"widths are from 2 to {WIDEST}, and `min_width` at most `max_width`")
    if (longest := int(records.lengths.max())) < least:
        raise DataError(f"no record is as long as the narrowest motif, {least}; see `min_width`")
    return least, min(most, longest)


def seed_places(records: SequenceSet, data: Dataset, rng: np.random.Generator) -> Array:
    """Places to seed at: first the middles of k-mers that beat the background, then random ones."""
    codes = data.codes[: data.pieces[-1, 1]]
    free = np.flatnonzero(codes < len(data.shares))
    drawn = rng.choice(free, min(len(free), _CENTRES), replace=False)
    kinds = Alphabet(map(str, range(len(data.shares))), unknown="?")
    longest = _LONGEST_SEED - (len(kinds) > 200)  # the keys of a track have 62 bits
    k = min(kmer_length(len(free), 1 / perplexity(records), 1), longest)
    try:
        kmers = kmer_track(SequenceSet(codes, np.array([0, len(codes)]), kinds, ("",)), k)
    except DataError:
        return drawn
    places = np.zeros(len(kmers.counts) + 1, np.int64)
    places[kmers.numbers] = np.arange(len(codes))
    places = places[:-1]
    expected = len(free) * np.exp(-(data.costs[places + kmers.k] - data.costs[places]) / SCALE)
    excess = kmers.counts * np.log((kmers.counts + 1) / (expected + 1))
    best = np.argsort(-excess, kind="stable")[: Effort().seeds // 4]
    return np.append(places[best] + kmers.k // 2, drawn)


def _describe(sources: _Sources, data: Dataset, found: list[_FittedMotif]) -> Discovery:
    given = sources.given
    alphabet, matrices, parts = given.alphabet, {}, []
    for number, (counted, sites, _) in enumerate(found, 1):
        counts = np.zeros((len(counted), alphabet.definite))
        counts[:, data.symbols] = counted[:, : len(data.symbols)]
        if (sites & 1).mean() > 0.5:
            counts, sites = counts[::-1, alphabet.complement_codes[: alphabet.definite]], sites ^ 1
        matrices[name := f"motif{number}"] = counts
        parts.append(_sites(sources, data, sites, name, len(counts)))
    consensus = [alphabet.decode(counts.argmax(axis=1)) for counts in matrices.values()]
    evidence = np.array([motif.evidence for motif in found])
    nothing = _sites(sources, data, np.empty(0, np.int64), "", 0)
    shares = given.counts[: alphabet.definite] + 0.5
    return Discovery(
        {
            "motif": np.array(list(matrices), object),
            "consensus": np.array(consensus, object),
            "width": np.array(list(map(len, matrices.values())), int),
            "sites": np.array(list(map(len, parts)), int),
            "score": (evidence / math.log(2)).round(1),
            "p_value": np.exp(-evidence).clip(LEAST_P_VALUE, 1),
        },
        all_counts=matrices,
        all_sites=Regions.concatenate([nothing, *parts]),
        background=shares / shares.sum(),
        alphabet=alphabet,
        both_strands=data.strands > 1,
    )


def _sites(sources: _Sources, data: Dataset, sites: Array, name: str, width: int) -> Regions:
    """The sites in every copy of their records, in input order."""
    given, copies = sources.given, np.argsort(sources.rows)
    distinct, owners = sources.rows[copies], data.starts.searchsorted(sites // 2, "right") - 1
    rows, copy = ragged_indices(np.bincount(distinct)[owners])
    records = copies[distinct.searchsorted(owners)[rows] + copy]
    starts = (sites // 2 - data.starts[owners])[rows] + sources.origins[records]
    starts %= given.lengths[records]
    columns = {"strand": strand_column(sites[rows] & 1), "motif": np.full(len(rows), name, object)}
    regions = regions_on(given, (records, starts, starts + width), **columns)
    order: Array = np.lexsort((starts, records))
    # A line may be the copy of a circle, but for the sites across the origin.
    inside = given.circular[records] | (starts + width <= given.lengths[records])
    regions = regions[order.compress(inside[order])]
    return regions.with_columns(**line_columns(given, regions))
