"""Motifs that a set of sequences shares."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from seqpat.core import Alphabet, Array, Content, Regions, SequenceLike, SequenceSet, Table
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import regions_on
from seqpat.core.options import at_least, require_probability
from seqpat.core.tables import strand_column
from seqpat.errors import DataError, OptionError
from seqpat.io.findings import format_meme
from seqpat.kmers import kmer_length, kmer_track
from seqpat.mining.discovery.background import SCALE, WIDEST, Layout, lay_out
from seqpat.mining.discovery.genetic import Effort, Motifs, Search, best_motif
from seqpat.mining.records import as_sequences, collision_of, content_order, variety

USUAL_WIDEST = 30
_CENTRES = 20_000
_LONGEST_SEED = 8
"""A longer k-mer is seldom intact in the sites of a motif."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Discovery(Table):
    """A row for each motif."""

    counts: list[Array]
    """For each motif, a row for each position and a column for each definite symbol."""
    sites: Regions
    background: Array
    alphabet: Alphabet
    both_strands: bool

    formats = ("tsv", "meme", "bed", "gff3")
    figure = "logo"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        meme = format_meme(self, self.counts, self.background, self.alphabet, self.both_strands)
        parts: dict[str, Content] = {"tsv": self, "meme": meme}
        return ((form, parts.get(form, self.sites)) for form in formats)


def discover(
    sequences: SequenceLike,
    *,
    motifs: int = 3,
    width: int | None = None,
    min_width: int | None = None,
    max_width: int | None = None,
    strand: str | None = None,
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
    given = as_sequences(sequences, alphabet, many=True).without_gaps()
    both = given.alphabet.uses_both_strands(strand)
    # Copies of a record are no evidence of a motif, so the search sees each once.
    order, new = content_order(given)
    records = given.select(order[new])
    widths = _widths(records, width, min_width, max_width)
    layout, rng = lay_out(records, both), np.random.default_rng(seed)
    search = Search(layout.text, layout.pieces, widths)
    usual = Effort()
    work = Effort(
        math.ceil(usual.seeds * effort), tuple(math.ceil(n * effort) for n in usual.generations)
    )
    tries, found = math.log(widths[1] - widths[0] + 1), list[tuple[Motifs, Array, Array]]()
    while len(found) < motifs and len(centres := seed_places(records, layout, rng)):
        best = best_motif(search, centres, work, rng, threads)
        best, counts, beliefs = search.fit(best, 10)
        if best.evidence[0] - tries < -math.log(significance):
            break
        sites = best.sites[0, beliefs >= min(0.5, beliefs.max())]
        found.append((best._replace(evidence=best.evidence - tries), counts, sites))
        # The next search sees these sites as blanks.
        masked = best.sites[0, beliefs >= 0.1, None] // 2 + np.arange(best.widths[0])
        layout.text.codes[masked] = len(layout.symbols)
    return _describe(given, (order, np.cumsum(new) - 1), layout, found)


def _widths(
    records: SequenceSet, width: int | None, least: int | None, most: int | None
) -> tuple[int, int]:
    if width is not None and (least or most):
        raise OptionError("give `width`, or `min_width` and `max_width`, but not both")
    least, most = (least, most) if width is None else (width, width)
    if least is None:
        least = min(5 if variety(records) < 6 else 3, most or WIDEST)
    most = max(USUAL_WIDEST, least) if most is None else most
    if not 2 <= least <= most <= WIDEST:
        raise OptionError(f"widths are from 2 to {WIDEST}, and `min_width` at most `max_width`")
    if (longest := int(records.lengths.max())) < least:
        raise DataError(f"no record is as long as the narrowest motif, {least}; see `min_width`")
    return least, min(most, longest)


def seed_places(records: SequenceSet, layout: Layout, rng: np.random.Generator) -> Array:
    """Places to seed at: first the middles of k-mers that beat the background, then random ones."""
    text = layout.text
    free = np.flatnonzero(text.codes < len(text.shares))
    drawn = rng.choice(free, min(len(free), _CENTRES), replace=False)
    kinds = Alphabet(map(str, range(len(text.shares))), unknown="?")
    longest = _LONGEST_SEED - (len(kinds) > 200)  # the keys of a track have 62 bits
    k = min(kmer_length(len(free), collision_of(records), 1), longest)
    try:
        kmers = kmer_track(SequenceSet(text.codes, np.array([0, len(text.codes)]), kinds, ("",)), k)
    except DataError:
        return drawn
    places = np.zeros(len(kmers.counts) + 1, np.int64)
    places[kmers.numbers] = np.arange(len(text.codes))
    places = places[:-1]
    expected = len(free) * np.exp(-(text.costs[places + kmers.k] - text.costs[places]) / SCALE)
    excess = kmers.counts * np.log((kmers.counts + 1) / (expected + 1))
    best = np.argsort(-excess, kind="stable")[: Effort().seeds // 4]
    return np.append(places[best] + kmers.k // 2, drawn)


def _describe(
    given: SequenceSet,
    copies: tuple[Array, Array],
    layout: Layout,
    found: list[tuple[Motifs, Array, Array]],
) -> Discovery:
    """`copies` are the records in the order of the search, and which distinct one each is."""
    alphabet, matrices, parts = given.alphabet, [], []
    names = [f"motif{k + 1}" for k in range(len(found))]
    for name, (motif, counted, sites) in zip(names, found, strict=True):
        counts = np.zeros((len(counted), alphabet.definite))
        counts[:, layout.symbols] = counted[:, : len(layout.symbols)]
        if (sites & 1).mean() > 0.5:
            counts, sites = counts[::-1, alphabet.complement_codes[: alphabet.definite]], sites ^ 1
        matrices.append(counts)
        parts.append(_sites(given, copies, layout, sites, (name, motif.widths[0])))
    evidence = np.array([motif.evidence[0] for motif, _, _ in found])
    nothing = _sites(given, copies, layout, np.empty(0, np.int64), ("", 0))
    shares = given.counts[: alphabet.definite] + 0.5
    return Discovery(
        {
            "motif": np.array(names, object),
            "consensus": np.array([alphabet.decode(m.argmax(axis=1)) for m in matrices], object),
            "width": np.array([len(m) for m in matrices], int),
            "sites": np.array([len(part) for part in parts], int),
            "score": (evidence / math.log(2)).round(1),
            "p_value": np.exp(-evidence).clip(1e-300, 1),
        },
        counts=matrices,
        sites=Regions.concatenate([nothing, *parts]),
        background=shares / shares.sum(),
        alphabet=alphabet,
        both_strands=layout.text.strands > 1,
    )


def _sites(
    given: SequenceSet,
    copies: tuple[Array, Array],
    layout: Layout,
    sites: Array,
    motif: tuple[str, int],
) -> Regions:
    """The sites in every copy of their records, in input order."""
    (order, distinct), (name, width) = copies, motif
    owners = layout.starts.searchsorted(sites // 2, "right") - 1
    rows, copy = ragged_indices(np.bincount(distinct)[owners])
    records = order[distinct.searchsorted(owners)[rows] + copy]
    starts = (sites // 2 - layout.starts[owners])[rows]
    columns = {"strand": strand_column(sites[rows] & 1), "motif": np.full(len(rows), name, object)}
    return regions_on(given, (records, starts, starts + width), **columns)[
        np.lexsort((starts, records))
    ]
