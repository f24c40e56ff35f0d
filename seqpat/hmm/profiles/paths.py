"""Align whole records to a profile."""

import numpy as np

from seqpat.alignment import Aligned
from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.core.tables import ranks_within
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.profile import Profile
from seqpat.hmm.profiles.scores import Envelopes, Limits, envelopes

_TASK_CELLS = 1 << 25
_COPY = 12  # columns; a shorter one cannot score enough to disturb the path of another


def _domains(alone: Profiles, codes: Array, spans: Array, whole: bool) -> Envelopes:
    limits = Limits(0, 0, -np.inf, spans[:, 1] - spans[:, 0])
    return envelopes(alone, np.zeros(len(spans), int), codes, spans, limits, whole=whole)[1]


def _best_copies(alone: Profiles, codes: Array, spans: Array) -> tuple[Array, Aligned]:
    """The spans that hold a part of the profile more than once, and the best domain of each.

    As a single domain, two strong copies would pass the range of single precision.
    """
    found = _domains(alone, codes, spans, whole=False)
    paths, order = found.paths, np.argsort(-found.nats, kind="stable")
    tops = np.sort(order[ranks_within(found.span[order]) == 0])
    top = tops[found.span[tops].searchsorted(found.span)]
    shared = np.minimum(paths.a_end, paths.a_end[top])
    shared -= np.maximum(paths.a_start, paths.a_start[top])
    tops = np.unique(top[(shared >= _COPY) & (top != np.arange(len(top)))])
    return found.span[tops], paths.take(tops)


def align_to(profile: Profile, sequences: SequenceSet, *, threads: int | None = None) -> Aligned:
    """Each record's local path of greatest expected accuracy, with A the profile's match states.

    The records have the profile's alphabet and no gaps. Of several copies, the best is aligned.
    Scores are in nats. A record that no match state can emit has an empty path.
    """
    alone, offsets = Profiles.of([profile]), sequences.offsets

    def task(codes: Array, rows: slice) -> tuple[Array, Aligned]:
        spans = np.column_stack([offsets[:-1][rows], offsets[1:][rows]])
        found = _domains(alone, codes, spans, whole=True)
        paths, spans = found.paths, spans[found.span]
        paired = paths.sums((paths.runs >> 2) * (paths.runs & 2 == 0))
        roomy = np.flatnonzero(spans[:, 1] - spans[:, 0] - paired >= _COPY)
        repeated, copies = _best_copies(alone, codes, spans[roomy])
        return rows.start + found.span, paths.with_rows(roomy[repeated], copies)

    tasks = split_by_cost((sequences.lengths + 1) * (len(profile) + 100), _TASK_CELLS)
    done = run_tasks(task, sequences.codes, tasks, threads=threads, label="aligning")
    rows, parts = zip(*done, strict=True)
    zeros = np.zeros(len(sequences), np.int64)
    counts = (zeros, zeros, zeros, zeros, zeros, zeros)
    empty = Aligned(zeros - np.inf, *counts, zeros[:0], np.append(zeros, 0))
    return empty.with_rows(np.concatenate(rows), Aligned.joined(list(parts)))
