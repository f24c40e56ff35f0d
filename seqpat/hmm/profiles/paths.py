"""Align whole records to a profile."""

import numpy as np

from seqpat.alignment import Aligned
from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.profile import Profile
from seqpat.hmm.profiles.scores import Limits, envelopes

_TASK_CELLS = 1 << 25


def align_to(profile: Profile, sequences: SequenceSet, *, threads: int | None = None) -> Aligned:
    """Each record's local path of greatest expected accuracy, with A the profile's match states.

    The records have the profile's alphabet and no gaps. Scores are in nats. A record that no match
    state can emit has an empty path.
    """
    alone, spans = (
        Profiles.of([profile]),
        np.column_stack([sequences.offsets[:-1], sequences.offsets[1:]]),
    )

    def task(codes: Array, rows: slice) -> tuple[Array, Aligned]:
        limits, which = Limits(0, 0, 0, sequences.lengths[rows]), np.zeros(len(spans[rows]), int)
        _, found = envelopes(alone, which, codes, spans[rows], limits, whole=True)
        return rows.start + found.span, found.paths

    tasks = split_by_cost((sequences.lengths + 1) * (len(profile) + 100), _TASK_CELLS)
    done = run_tasks(task, sequences.codes, tasks, threads=threads, label="aligning")
    rows, parts = zip(*done, strict=True)
    zeros = np.zeros(len(sequences), np.int64)
    counts = (zeros, zeros, zeros, zeros, zeros, zeros)
    empty = Aligned(zeros - np.inf, *counts, zeros[:0], np.append(zeros, 0))
    return empty.with_rows(np.concatenate(rows), Aligned.joined(list(parts)))
