"""From records to the column of each letter, by the method that their number and length allow."""

import zlib

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.multialign.evolution import T, Evolution, evolution_of
from seqpat.multialign.family import Family, letters_of


def distinct(records: SequenceSet, evolution: Evolution, seed: int, threads: int | None) -> tuple[Family, Array, Array]:
    keys = records.content_keys()
    firsts = {key: k for k, key in enumerate(keys) if key}
    order = sorted(firsts, key=lambda key: (zlib.crc32(key, seed), key))
    numbers = {key: k for k, key in enumerate(order)}
    whole = Family(evolution.kinds[records.codes], records.offsets, evolution, threads)
    chosen = np.array([firsts[key] for key in order], np.int64)
    return whole.select(chosen), np.array([numbers[key] for key in keys if key], np.int64), chosen


def _aligned(family: Family) -> Array:
    from seqpat.multialign.consistency import align_consistently
    from seqpat.multialign.profiles import profile_of
    from seqpat.multialign.progressive import align_progressively, rules_for
    from seqpat.multialign.scaffolds import Reference, on_profile, on_reference

    lengths = family.lengths
    typical = np.quantile(lengths, 0.75)
    if typical > 2500:
        reference = Reference(family[np.abs(lengths - typical).argmin()], family)
        return align_progressively(on_reference(family, reference), rules_for(family.evolution, reference.length, 8))[0]
    if len(family) <= T.get("small", 64):
        return align_consistently(family)
    whole = np.argsort(np.abs(np.log(lengths / typical)) > T["lq"], kind="stable")
    part = family.select(whole[: T["core"]])
    columns = align_consistently(part, T.get("crounds", 1), 0)
    for size in (*(s for s in T["stages"] if s < len(family)), None):
        model, _ = profile_of(part, columns)
        part = family.select(whole[:size]) if size else family
        columns, _ = align_progressively(on_profile(part, model), rules_for(family.evolution, len(model), T["radius"]))
    return columns


def align_family(records: SequenceSet, *, seed: int, threads: int | None) -> Array:
    if not len(records.codes):
        return np.empty(0, np.int32)
    family, members, _ = distinct(records, evolution_of(records), seed, threads)
    return _aligned(family)[letters_of(family.offsets, members)]


def add_to(
    given: SequenceSet, columns: Array, width: int, new: SequenceSet, *, seed: int, threads: int | None
) -> tuple[Array, Array]:
    raise NotImplementedError
