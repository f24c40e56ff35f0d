"""`msa` with a profile: each record is aligned to it alone, so any number takes linear time."""

import os

import numpy as np

from seqpat.alignment import Aligned
from seqpat.compute import log
from seqpat.core import Array, MultipleAlignment, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.errors import DataError
from seqpat.hmm.inputs import as_set
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.files import read_profiles
from seqpat.hmm.profiles.paths import align_to
from seqpat.hmm.profiles.profile import Profile
from seqpat.hmm.profiles.scores import null_score
from seqpat.hmm.profiles.slots import slots_of
from seqpat.io.files import PathLike
from seqpat.io.labels import some

_CHANCE = 0.01  # that an unrelated record scores enough to pass for a member


def one_profile(value: Profile | Profiles | PathLike) -> Profile:
    found = read_profiles(value) if isinstance(value, str | os.PathLike) else value
    if isinstance(found, Profile):
        return found
    if len(found) > 1:
        cure = f"pick one by its name, as FILE:{found.names[0]}"
        raise DataError(f"`profile` is one, and there are {len(found):,}", cure)
    return found[0]


def _belong(profile: Profile, records: SequenceSet, paths: Aligned) -> Array:
    """Whether each record scores more than chance would give it."""
    if (known := profile.calibration) is None:
        return np.asarray(paths.columns > 0)
    bits = (paths.score - null_score(records.lengths.clip(1))) / np.log(2)
    return np.asarray(bits > known.forward - np.log(_CHANCE) / known.slope)


def paths_through(
    profile: Profile, records: SequenceSet, *, both_strands: bool, threads: int | None
) -> tuple[Aligned, Array]:
    """Each record's path, and whether it is that of the other strand."""
    compared, flips = as_set(records, profile.alphabet), np.zeros(len(records), bool)
    paths = align_to(profile, compared, threads=threads)
    if both_strands:
        others = align_to(profile, compared.reverse_complement(), threads=threads)
        flips = (others.score > paths.score + 1) & _belong(profile, records, others)
        paths = paths.with_rows(rows := np.flatnonzero(flips), others.take(rows))
    if len(names := records.name_array[~_belong(profile, records, paths) & (records.lengths > 0)]):
        problem = "records that are no more like %r than chance (%s): %s"
        log.warning(problem, profile.name, f"{len(names):,}", some(names))
    return paths, flips


def stacked(records: SequenceSet, paths: Aligned, size: int) -> MultipleAlignment:
    """What a path leaves out of its record lies before or after all `size` match columns."""
    rows, places = ragged_indices(records.lengths)
    is_after = places >= paths.b_end[rows]
    slots = is_after * np.int32(2 * size)
    slots[~is_after & (places >= paths.b_start[rows])] = slots_of(paths)
    return MultipleAlignment.of_slots(records, slots, size)
