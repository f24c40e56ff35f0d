"""`distances`, `nearest` and `close_pairs`."""

from collections.abc import Mapping

from seqpat.alignment import Mode
from seqpat.compute import Client, log, public_call
from seqpat.core import Alphabet, Strand, Table
from seqpat.distance.base import Metric, MetricOptions
from seqpat.distance.choice import choose_metric
from seqpat.distance.matrix import DistanceMatrix
from seqpat.distance.queries import matrix_of, nearest_of, pairs_of
from seqpat.io.inputs import RecordsLike
from seqpat.io.matrices import MatrixLike


def _logged_metric(
    a: RecordsLike, b: RecordsLike | None, options: MetricOptions, alphabet: Alphabet | str | None
) -> Metric:
    """The metric, with a notice of it unless the name that the caller gave says it all."""
    chosen = choose_metric(a, b, options, alphabet)
    if options.metric is None or chosen.label != getattr(type(chosen), "label", None):
        log.info("%s", chosen.label)
    return chosen


@public_call
def distances(
    a: RecordsLike,
    b: RecordsLike | None = None,
    *,
    metric: str | None = None,
    strand: Strand | None = None,
    circular: bool | None = None,
    normalize: bool | None = None,
    shifts: int | None = None,
    shift_step: int | None = None,
    min_overlap: int | None = None,
    word: int | None = None,
    word_sample: int | None = None,
    mode: Mode | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    weight: Mapping[str, float] | None = None,
    alphabet: Alphabet | str | None = None,
    threads: int | None = None,
    client: Client | None = None,
) -> DistanceMatrix:
    """A row for each record of `a` and a column for each of `b`, or of `a` again.

    The metrics are divergence, edit, hamming, identity, cost, jaccard, cosine, mash and outline;
    docs/distance.md has their options. A pair with nothing to compare is NaN.

    >>> distances(["kitten", "mitten"], ["sitting"], metric="edit").tolist()
    [[3.0], [3.0]]
    """
    options = MetricOptions(
        metric=metric,
        strand=strand,
        circular=circular,
        normalize=normalize,
        shifts=shifts,
        shift_step=shift_step,
        min_overlap=min_overlap,
        word=word,
        word_sample=word_sample,
        mode=mode,
        matrix=matrix,
        match=match,
        mismatch=mismatch,
        gap_open=gap_open,
        gap_extend=gap_extend,
        preset=preset,
        weight=weight,
    )
    chosen = _logged_metric(a, b, options, alphabet)
    values = matrix_of(chosen, b is None, threads)
    return DistanceMatrix(values, chosen.a.names, chosen.b.names, chosen.label)


@public_call
def nearest(
    a: RecordsLike,
    b: RecordsLike | None = None,
    *,
    k: int = 1,
    cutoff: float | None = None,
    metric: str | None = None,
    strand: Strand | None = None,
    circular: bool | None = None,
    normalize: bool | None = None,
    shifts: int | None = None,
    shift_step: int | None = None,
    min_overlap: int | None = None,
    word: int | None = None,
    word_sample: int | None = None,
    mode: Mode | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    weight: Mapping[str, float] | None = None,
    alphabet: Alphabet | str | None = None,
    threads: int | None = None,
    client: Client | None = None,
) -> Table:
    """For each record of `a`, the `k` nearest of `b`, or of the others in `a`, within `cutoff`.

    The columns are a_name, b_name, distance and rank; a_record and b_record hold positions.
    Of two that are as near, the earlier record comes first.

    >>> nearest(["GATTACA"], {"x": "CCCC", "y": "GATACA"})["b_name"].tolist()
    ['y']
    """
    options = MetricOptions(
        metric=metric,
        strand=strand,
        circular=circular,
        normalize=normalize,
        shifts=shifts,
        shift_step=shift_step,
        min_overlap=min_overlap,
        word=word,
        word_sample=word_sample,
        mode=mode,
        matrix=matrix,
        match=match,
        mismatch=mismatch,
        gap_open=gap_open,
        gap_extend=gap_extend,
        preset=preset,
        weight=weight,
    )
    return nearest_of(_logged_metric(a, b, options, alphabet), b is None, k, cutoff, threads)


@public_call
def close_pairs(
    a: RecordsLike,
    b: RecordsLike | None = None,
    *,
    cutoff: float,
    metric: str | None = None,
    strand: Strand | None = None,
    circular: bool | None = None,
    normalize: bool | None = None,
    shifts: int | None = None,
    shift_step: int | None = None,
    min_overlap: int | None = None,
    word: int | None = None,
    word_sample: int | None = None,
    mode: Mode | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    weight: Mapping[str, float] | None = None,
    alphabet: Alphabet | str | None = None,
    threads: int | None = None,
    client: Client | None = None,
) -> Table:
    """The pairs at a distance of at most `cutoff`, in input order; within one set, each once.

    The columns are a_name, b_name and distance; a_record and b_record hold positions.
    """
    options = MetricOptions(
        metric=metric,
        strand=strand,
        circular=circular,
        normalize=normalize,
        shifts=shifts,
        shift_step=shift_step,
        min_overlap=min_overlap,
        word=word,
        word_sample=word_sample,
        mode=mode,
        matrix=matrix,
        match=match,
        mismatch=mismatch,
        gap_open=gap_open,
        gap_extend=gap_extend,
        preset=preset,
        weight=weight,
    )
    return pairs_of(_logged_metric(a, b, options, alphabet), b is None, cutoff, threads)
