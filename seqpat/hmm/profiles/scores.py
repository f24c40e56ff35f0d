"""Run profiles over stretches of a buffer of codes. Scores are log odds in nats."""

from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment import Aligned
from seqpat.compute import require_memory
from seqpat.compute.machine import memory_limit
from seqpat.core import DNA, Array
from seqpat.core.arrays import frozen, offsets_of
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.panels import PANEL, PER_NAT, ZERO

_FLANK_LOOPS = 3  # the nats that the ungapped filter takes for staying in the flanks
_MEMORY_SHARE = 0.8


class Limits(NamedTuple):
    """For each span, or for all: what it must pass, and the length that its scores are for."""

    most_bias: Any
    bias_weight: Any
    least_score: Any
    length: Any


class Scored(NamedTuple):
    """For each span. All but the first are zero unless it passed."""

    nats: Array
    expected: Array
    regions: Array
    parted: Array
    overlaps: Array
    correction: Array


class Envelopes(NamedTuple):
    """For each domain. Positions count from the start of its span."""

    span: Array
    start: Array
    end: Array
    nats: Array
    correction: Array
    """The log odds of its symbols under a null model of its own composition."""
    accuracy: Array
    paths: Aligned


def null_score(length: Any) -> Any:
    """That of a sequence's length alone, under the model of unrelated ones."""
    return -length * np.log1p(1 / length) - np.log(length + 1)


def entry_cost(columns: Any) -> Any:
    """What the ungapped filter takes for entering and leaving a profile, in its own units."""
    return np.rint(PER_NAT * np.log(columns * (columns + 1) / 2)) + np.rint(PER_NAT * np.log(2))


def flank_cost(length: Any) -> Any:
    """Likewise for moving on from a flank."""
    return np.rint(PER_NAT * np.log1p(length / 3))


def length_cost(length: Any) -> Any:
    """Likewise all that a target's length takes from a segment's score, with the null model."""
    return 2 * flank_cost(length) + PER_NAT * (_FLANK_LOOPS + null_score(length))


def best_segments(
    profiles: Profiles, chosen: slice, least: Array, codes: Array, stretches: Array
) -> Array:
    """By stretch and chosen profile, the best ungapped score in thirds of a bit, up to 255.

    It is 0 if below the profile's least plus the stretch's own. `_ungapped` describes a stretch.
    """
    from seqpat.hmm.profiles import _ungapped

    lanes = profiles.lanes[chosen.start : chosen.stop + 1]
    margins = lanes[0] % PANEL, -lanes[-1] % PANEL
    owners = np.pad(np.arange(len(least)).repeat(np.diff(lanes)), margins)
    floors = (np.clip(least, 1, 255) - 1 + ZERO).astype(np.int8).repeat(np.diff(lanes))
    floors = np.pad(floors, margins, constant_values=127)
    first, stretches = int(lanes[0] - margins[0]), frozen(stretches.astype(np.int64))
    carried = np.full((stretches[:, 1] - stretches[:, 0]).sum(), ZERO, np.int8)
    out = np.zeros((len(stretches), len(least)), np.uint8)
    _ungapped.best_segments(profiles.panels, first, owners, floors, codes, stretches, carried, out)
    return out


def envelopes(
    profiles: Profiles,
    which: Array,
    codes: Array,
    spans: Array,
    limits: Limits,
    *,
    whole: bool = False,
) -> tuple[Scored, Envelopes]:
    """The domains of a profile in each span `(start, end)`. Spans of one profile lie together.

    With `whole`, each span is taken for one envelope.
    """
    from seqpat.hmm.profiles._domains import FIELDS, find
    from seqpat.hmm.profiles._nulls import Model

    spans, as_dna = frozen(spans.astype(np.int64)), profiles.alphabet == DNA and not whole
    rows = frozen(np.column_stack(np.broadcast_arrays(*limits, which)[:-1]).astype(float))
    most = int(_MEMORY_SHARE * memory_limit()) // 4
    borders = np.flatnonzero(np.diff(which, prepend=-1, append=-1)).tolist()
    parts = [(np.empty((0, len(Scored._fields))), np.empty((0, FIELDS)), np.empty(0, np.int64))]
    for start, end in zip(borders, borders[1:], strict=False):  # noqa: RUF007
        k = int(which[start])
        consensus = profiles.consensus[profiles.offsets[k] : profiles.offsets[k + 1]]
        shares = profiles.backgrounds[k], profiles.compositions[k]
        model = Model(*profiles.probabilities(k), consensus, *shares, profiles.meant)
        *found, cells = find(model, codes, spans[start:end], rows[start:end], whole, as_dna, most)
        require_memory(4 * cells, f"aligning {profiles.names[k]!r}", "use profiles of its domains")
        scored, domains, runs = found
        domains = domains.reshape(-1, FIELDS)
        domains[:, 0] += start
        parts.append((scored, domains, runs))
    scored, domains, runs = map(np.concatenate, zip(*parts, strict=True))
    span, first, last, a_start, a_end, b_start, b_end, sizes = domains[:, :8].T.astype(np.int64)
    nats, correction, accuracy = domains[:, 8:].T
    offsets, sizes = offsets_of(sizes), runs >> 2
    same, columns = (
        np.diff(offsets_of(each)[offsets]) for each in (sizes * (runs & 3 == 0), sizes)
    )
    paths = Aligned(nats, a_start, a_end, b_start, b_end, same, columns, runs, offsets)
    return Scored(*scored.T), Envelopes(span, first, last, nats, correction, accuracy, paths)
