"""DNA read in other ways: its other strand, its reading frames, and its open reading frames."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array, Sequence, SequenceLike, SequenceSet, Strand
from seqpat.core.arrays import frozen, offsets_of
from seqpat.core.circles import unrolled
from seqpat.core.options import at_least, one_of
from seqpat.core.spelling import joined_spans
from seqpat.core.translation import STOP, amino_acids, codon_table, translations
from seqpat.errors import DataError, OptionError
from seqpat.io import as_sets
from seqpat.io.fasta import written_names

if TYPE_CHECKING:
    from seqpat.searching.frames import Frames

Starts: TypeAlias = Literal["atg", "table", "any"]

FRAMES = (1, 2, 3, -1, -2, -3)


def _dna(sequences: SequenceLike, alphabet: Alphabet | str | None) -> SequenceSet:
    (records,) = as_sets(sequences, alphabet=alphabet, many=True, any_size=True)
    if records.alphabet != DNA:
        problem = f"this takes DNA, and the records were read as {records.alphabet.name}"
        raise DataError(problem, "pass `alphabet='dna'` if they are DNA")
    return records


def reverse_complement(
    sequences: SequenceLike, *, alphabet: Alphabet | str | None = None
) -> SequenceSet:
    """The other strand of each record, under the same name and in the same letter case.

    >>> str(reverse_complement("AACgtn")[0])
    'nacGTT'
    """
    records = _dna(sequences, alphabet)
    mirror = Sequence(records.codes, DNA, spelling=records.spelling).reverse_complement()
    ends = (len(mirror) - records.offsets).tolist()
    spans = list(map(slice, ends[1:], ends))
    spelling = mirror.spelling and mirror.spelling.picked(spans)
    return replace(
        records, codes=joined_spans(mirror.codes, spans), spelling=spelling, features=None
    )


def translate(
    sequences: SequenceLike,
    *,
    frames: Iterable[int] | int = 1,
    genetic_code: int = 1,
    alphabet: Alphabet | str | None = None,
) -> SequenceSet:
    """Each record's whole codons in these frames, with `*` for a stop.

    Frames 1 to 3 start at that base, and -1 to -3 at that base of the other strand. If there are
    several, names end in `_f1` to `_r3`. A codon of gaps is a gap, so an alignment stays one.

    >>> found = translate({"x": "ATGGCATAAC"}, frames=(1, -2))
    >>> [(record.name, str(record)) for record in found]
    [('x_f1', 'MA*'), ('x_r2', 'LCH')]
    """
    chosen = [*dict.fromkeys(frames)] if isinstance(frames, Iterable) else [frames]
    if not chosen or not set(chosen) <= set(FRAMES):
        raise OptionError("`frames` are 1, 2 or 3, and -1, -2 or -3 on the other strand")
    dna, table = _dna(sequences, alphabet), amino_acids(genetic_code).copy()
    table[-1, -1, -1] = PROTEIN.index["-"]
    records, each = np.arange(len(dna)).repeat(len(chosen)), np.tile(chosen, len(dna))
    shifts, sizes = abs(each) - 1, dna.lengths[records]
    origins, counts = np.where(each < 0, sizes - shifts, shifts), (sizes - shifts).clip(0) // 3
    proteins = translations(dna, records, origins, counts, each < 0, table)
    ends = [f"_{'fr'[frame < 0]}{abs(frame)}" for frame in chosen] if chosen[1:] else [""]
    return replace(proteins, names=tuple(name + end for name in written_names(dna) for end in ends))


def _start_table(codons: Iterable[str]) -> Array:
    table = np.zeros((len(DNA),) * 3, np.uint8)
    for codon in codons:
        table[tuple(DNA.encode(codon))] = 1
    return table


def _between_stops(frames: "Frames", least: int) -> tuple[Array, Array, Array]:
    """The frame of each long stretch without a stop, and its span in their buffer.

    On a circle a stretch counts where its stop before it lies in the first lap.
    """
    proteins = frames.proteins
    stops = np.flatnonzero(proteins.codes == STOP)
    starts = np.sort(np.append(proteins.offsets[:-1], stops + 1), kind="stable")
    ends = np.sort(np.append(proteins.offsets[1:], stops), kind="stable")
    starts, ends = starts[long := ends - starts >= least], ends[long]
    lines = proteins.records_at(starts)
    stop = 3 * (starts - proteins.offsets[lines] - 1) + lines % 3
    kept = ~frames.circular[lines] | ((stop >= 0) & (stop < frames.parent_lengths[lines]))
    return lines[kept], starts[kept], ends[kept]


def _bases(dna: SequenceSet, records: Array, lows: Array, highs: Array, reverse: Array) -> Array:
    """The codes of these spans, each read on its own strand."""
    lines = unrolled(dna, dna.lengths)
    both = lines.with_other_strands().codes
    lows, highs = np.add([lows, highs], (lines.offsets[:-1] - dna.starts)[records])
    lows, highs = np.where(reverse, (len(both) - highs, len(both) - lows), (lows, highs)).tolist()
    return joined_spans(both, list(map(slice, lows, highs)))


def orfs(
    sequences: SequenceLike,
    *,
    min_length: int = 30,
    starts: Starts = "atg",
    strand: Strand | None = None,
    genetic_code: int = 1,
    bases: bool = False,
    alphabet: Alphabet | str | None = None,
) -> SequenceSet:
    """The protein, or with `bases` the DNA, of each open reading frame of `min_length` codons.

    It runs from the first start codon after a stop to the next stop or the record's end. `starts`
    are ATG, those of the genetic code's `table`, or `any` codon. Its header gives its bases, from
    1 and without the stop.

    >>> found = orfs({"x": "CCATGGCATAAC"}, min_length=2, strand="forward")
    >>> found.names, found.descriptions, str(found[0])
    (('x_1',), ('start=3 end=8 strand=+ frame=+3',), 'MA')
    """
    from seqpat.searching.frames import Frames  # which loads all of search

    at_least(1, min_length=min_length)
    one_of(get_args(Starts), starts=starts)
    dna, strands = _dna(sequences, alphabet).without_gaps(), DNA.strands(strand)
    frames = Frames.of(dna, strands, genetic_code)
    lines, firsts, lasts = _between_stops(frames, min_length)
    if starts != "any":
        table = _start_table(
            codon_table(genetic_code).start_codons if starts == "table" else ["ATG"]
        )
        flags = Frames.through(table, dna, strands).proteins.codes
        places = np.append(np.flatnonzero(flags), len(flags))
        firsts = places[places.searchsorted(firsts)]
    offsets = frames.proteins.offsets[lines]
    records, lows, highs, reverse = frames.place(lines, firsts - offsets, lasts - offsets)
    order = np.lexsort((reverse, lows, records))
    rows = order[(lasts - firsts)[order] >= min_length]
    records, lows, highs, reverse = records[rows], lows[rows], highs[rows], reverse[rows]

    numbers = np.arange(len(rows)) - records.searchsorted(records) + 1
    names = map("{}_{}".format, np.array(written_names(dna), object)[records], numbers.tolist())
    signed = frames.codons(lines[rows]).frame(lows, highs)
    fields = (
        (lows + 1).tolist(),
        highs.tolist(),
        np.where(reverse, "-", "+").tolist(),
        signed.tolist(),
    )
    about = tuple(map("start={} end={} strand={} frame={:+d}".format, *fields))
    borders = offsets_of(highs - lows)
    if bases:
        codes = _bases(dna, records, lows, highs, reverse)
        return SequenceSet(codes, borders, DNA, tuple(names), descriptions=about)
    spans = list(map(slice, firsts[rows].tolist(), lasts[rows].tolist()))
    codes = joined_spans(frames.proteins.codes, spans).copy()
    if starts != "any":
        codes[borders[:-1] // 3] = PROTEIN.index["M"]
    return SequenceSet(frozen(codes), borders // 3, PROTEIN, tuple(names), descriptions=about)
