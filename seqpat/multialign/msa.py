"""`msa`: from what the caller holds to records that the engine can align, and back."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from seqpat.compute import log, public_call
from seqpat.core import DNA, PROTEIN, Alphabet, Array, MultipleAlignment, SequenceSet
from seqpat.core.alignments import TRIM
from seqpat.core.arrays import frozen
from seqpat.core.encoding import recode, share_alphabet
from seqpat.core.gaps import without_gap
from seqpat.core.options import as_share, one_of, refuse
from seqpat.core.previews import counted
from seqpat.errors import DataError, OptionError
from seqpat.io import as_sets
from seqpat.io.alignments import AlignmentLike, aligned_or_none, as_alignment
from seqpat.io.files import PathLike
from seqpat.io.labels import some

if TYPE_CHECKING:
    from seqpat.hmm.profiles.collection import Profiles
    from seqpat.hmm.profiles.profile import Profile


def _plain(value: AlignmentLike, alphabet: Alphabet | str | None) -> SequenceSet:
    if isinstance(value, MultipleAlignment):
        return as_alignment(value, alphabet).sequences
    (rows,) = as_sets(value, alphabet=alphabet, many=True)
    if not len(rows):
        raise DataError("there are no records", "check the step that made them")
    records = rows.without_gaps()
    if len(records.codes) < len(rows.codes):
        log.info("the gaps in %s are dropped, and it is aligned anew", rows.source or "the input")
    return recode(records, without_gap(records.alphabet))


def _existing_and_new(
    sequences: AlignmentLike, add: AlignmentLike, alphabet: Alphabet | str | None
) -> tuple[MultipleAlignment, SequenceSet]:
    """They are taken the other way round if only that makes sense."""
    if not isinstance(sequences, MultipleAlignment):
        (sequences,) = as_sets(sequences, alphabet=alphabet, many=True)
    try:
        existing = as_alignment(add)
    except DataError:
        if (other := aligned_or_none(sequences)) is None or len(other) < 2:
            raise
    else:
        is_lone = len(existing) == 1 and len(existing.columns) == existing.width
        other = aligned_or_none(sequences) if is_lone else None
        if other is not None and len(other.columns) == len(other) * other.width:
            other = None
    if other is not None:
        log.warning("`add` is for the alignment, so the two inputs are taken the other way round")
        existing, sequences = other, add
    given, new = share_alphabet([existing.sequences, _plain(sequences, alphabet)], alphabet)
    if shared := sorted(set(given.names).intersection(new.names)):
        log.warning("names that the alignment has already (%s): %s", len(shared), some(shared))
    return replace(existing, sequences=given), new


def _remarked(description: str) -> str:
    """A record that is flipped a second time is as it first was."""
    words = description.split(" ")
    if "flipped=true" in words:
        return " ".join(word for word in words if word != "flipped=true")
    return f"{description} flipped=true".strip()


def _turned(records: SequenceSet, flips: Array) -> SequenceSet:
    """The flagged records on their other strand, in their own spelling and marked."""
    if not flips.any():
        return records
    names = records.name_array[flips]
    log.warning("records turned to the other strand (%s): %s", f"{len(names):,}", some(names))
    return records.with_records(
        replace(
            record.reverse_complement(),
            description=_remarked(record.description),
            offset=record.offset,
            parent_length=record.parent_length,
        )
        if flip
        else record
        for record, flip in zip(records, flips.tolist(), strict=True)
    )


def _flips(new: SequenceSet, existing: MultipleAlignment | None, code: int | None) -> Array:
    from seqpat.multialign.strands import strands_of

    if existing is None:
        strands = strands_of(new)
    else:
        whole = SequenceSet.concatenate([existing.sequences, new])
        strands = strands_of(whole, len(existing))[len(existing) :]
    if code is None:
        return strands < 0
    from seqpat.multialign.codons import coding_strands

    return coding_strands(new, strands, code, fixed=existing is not None)


def _as_compared(found: MultipleAlignment, code: int | None) -> tuple[SequenceSet, Array, int]:
    """The records, their columns and the width; with a genetic code, of the translation."""
    if code is None:
        return found.sequences, found.columns, found.width
    from seqpat.multialign.codons import translated_rows

    return *translated_rows(found, code), -(-found.width // 3)


def _aligned(
    new: SequenceSet,
    existing: MultipleAlignment | None,
    code: int | None,
    seed: int,
    threads: int | None,
) -> MultipleAlignment:
    from seqpat.multialign.engine import add_to, align_family

    compared, step = new, 1
    if code is not None:
        from seqpat.multialign.codons import translated

        translation = translated(new, code)
        compared, step = translation.proteins, 3
    if existing is None:
        moved, columns = np.empty(0, np.int32), align_family(compared, seed=seed, threads=threads)
    else:
        moved, columns = add_to(*_as_compared(existing, code), compared, seed=seed, threads=threads)
    width = int(max(moved.max(initial=-1), columns.max(initial=-1))) + 1
    if code is not None:
        columns, used = translation.closed_up(columns), np.zeros(width, bool)
        used[moved] = used[columns] = True
        renumbered, width = used.cumsum() - 1, 3 * int(used.sum())
        moved, columns = renumbered[moved], translation.of_bases(renumbered[columns])
    if existing is not None:
        old = step * moved[existing.columns // step] + existing.columns % step
        new = SequenceSet.concatenate([existing.sequences, new])
        columns = np.concatenate([old, columns])
    return MultipleAlignment(new, frozen(columns), width)


def _on_profile(
    sequences: AlignmentLike,
    given: "Profile | Profiles | PathLike",
    code: int | None,
    strand: str | None,
    alphabet: Alphabet | str | None,
    threads: int | None,
) -> MultipleAlignment:
    from seqpat.multialign.codons import coding_strands, translated
    from seqpat.multialign.to_profile import one_profile, paths_through, stacked

    profile = one_profile(given)
    new, flips = _plain(sequences, alphabet), None
    _require_dna(new, code)
    both = strand != "forward"
    if code is not None:
        if profile.alphabet != PROTEIN:
            raise OptionError(f"`codons` needs a profile of protein, not {profile.alphabet.name}")
        flips = both & coding_strands(new, np.zeros(len(new)), code, fixed=True)
        translation = translated(new := _turned(new, flips), code)
        paths, _ = paths_through(profile, translation.proteins, both_strands=False, threads=threads)
        found = stacked(translation.proteins, paths, len(profile))
        columns, marks = translation.of_bases(found.columns), np.repeat(found.match_columns, 3)
        return MultipleAlignment(new, columns, len(marks), flipped=flips, is_match=marks)
    if profile.alphabet.unit == "letters":
        new = _as_for(profile, new)
    both &= profile.alphabet == DNA
    paths, flips = paths_through(profile, new, both_strands=both, threads=threads)
    return replace(stacked(_turned(new, flips), paths, len(profile)), flipped=flips)


def _as_for(profile: "Profile", records: SequenceSet) -> SequenceSet:
    """Peptides may read as DNA, but genes are no proteins."""
    like = replace(SequenceSet.of([profile.consensus]), source=f"the profile {profile.name!r}")
    try:
        shared = share_alphabet([records, like])[0]
    except DataError as error:
        is_coding = (records.alphabet, profile.alphabet) == (DNA, PROTEIN)
        error.cure = "for genes, pass `codons=True`" if is_coding else "see `alphabet`"
        raise
    if shared.alphabet != profile.alphabet:
        kinds = f"{profile.alphabet.name}, and the records are {records.alphabet.name}"
        raise DataError(f"the profile is for {kinds}")
    return shared


def _judged(
    found: MultipleAlignment, code: int | None, seed: int, threads: int | None
) -> MultipleAlignment:
    from seqpat.multialign.confidence import column_confidence

    judged, confidence = found[:, found.match_columns], np.zeros(found.width)
    values = column_confidence(*_as_compared(judged, code), seed=seed, threads=threads)
    confidence[found.match_columns] = values if code is None else values.repeat(3)[: judged.width]
    return replace(found, confidence=confidence)


def _trimmed(found: MultipleAlignment, least: float) -> MultipleAlignment:
    kept = found[:, found.match_columns].trimmed(least)
    if found.width and not kept.width:
        cure = "lower `trim`, or check that the records are related"
        raise DataError(f"no column has a confidence of {least:g}", cure)
    log.info("kept %s of %s", f"{kept.width:,}", counted(found.width, "column"))
    return kept


def _require_dna(records: SequenceSet, code: int | None) -> None:
    if code is not None and records.alphabet != DNA:
        raise OptionError(f"`codons` needs DNA, and the records are {records.alphabet.name}")


@public_call
def msa(
    sequences: AlignmentLike,
    *,
    add: AlignmentLike | None = None,
    profile: "Profile | Profiles | PathLike | None" = None,
    keep: bool = False,
    codons: bool = False,
    genetic_code: int = 1,
    strand: str | None = None,
    trim: float | bool | None = None,
    confidence: bool = True,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> MultipleAlignment:
    """Align all the records with each other. The method follows from their number and length.

    `add` is an alignment to put them into, which gains only columns of gaps. With `keep`, they are
    an alignment already, and stay as they are. `codons` aligns DNA by its translation. DNA on the
    other strand is turned round, unless `strand='forward'`. `trim` drops the columns of less
    confidence than this, or than 0.3 if it is True; `confidence=False` saves the time for that.

    With `profile`, each record is aligned to that profile HMM. Inserts stay unaligned between its
    columns, which `is_match` marks, and any `trim` drops them.

    >>> list(msa(["MKVLAAGIWHEC", "MKVLGIWHEC"]))
    ['MKVLAAGIWHEC', 'MKVL--GIWHEC']
    """
    one_of(("forward", "both"), strand=strand)
    if genetic_code != 1 and not codons:
        raise OptionError("`genetic_code` goes with `codons=True`")
    code = genetic_code if codons else None
    least = None if trim is None or trim is False else as_share(trim=TRIM if trim is True else trim)
    if keep:
        refuse("does not go with `keep`, which aligns nothing", add=add, strand=strand)
        refuse("does not go with `keep`, which aligns nothing", profile=profile is not None)
        found = as_alignment(sequences, alphabet)
        _require_dna(found.sequences, code)
    elif profile is not None:
        refuse("does not go with `profile`", add=add is not None)
        found = _on_profile(sequences, profile, code, strand, alphabet, threads)
    else:
        existing, new = None, None
        if add is not None:
            existing, new = _existing_and_new(sequences, add, alphabet)
        new = _plain(sequences, alphabet) if new is None else new
        _require_dna(new, code)
        flips = np.zeros(len(new), bool)
        if new.alphabet == DNA and strand != "forward":
            flips = _flips(new, existing, code)
        found = _aligned(_turned(new, flips), existing, code, seed, threads)
        before = flips[:0] if existing is None else existing.flipped
        found = replace(found, flipped=np.concatenate([before, flips]))
        if new.alphabet == DNA:
            from seqpat.multialign.strands import warn_of_rotations

            warn_of_rotations(found.sequences)
    if confidence or least is not None:
        found = _judged(found, code, seed, threads)
    return found if least is None else _trimmed(found, least)
