"""Cluster records: around representatives at an identity, or into a number of groups."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from seqpat.alignment import Mode
from seqpat.compute import Client, log, public_call, require_memory
from seqpat.core import DNA, Alphabet, Array, Content, Features, SequenceSet, Strand, Table
from seqpat.core.arrays import frozen
from seqpat.core.options import as_share, one_of, refuse
from seqpat.core.tables import strand_column
from seqpat.core.trees import Branches
from seqpat.distance import MetricOptions, choose_metric, matrix_of
from seqpat.errors import DataError, OptionError
from seqpat.io.findings import format_clstr
from seqpat.io.inputs import LabelsLike, Records, RecordsLike, as_records, as_text_labels
from seqpat.io.matrices import MatrixLike
from seqpat.io.newick import format_newick
from seqpat.kmers.circles import seamless
from seqpat.mining.clustering import partitions
from seqpat.mining.clustering.greedy import greedy_joins
from seqpat.mining.clustering.prefilter import JoinRule
from seqpat.mining.clustering.structure import silhouettes
from seqpat.mining.duplicates import (
    abundance_order,
    content_order,
    stated_sizes,
    with_sizes,
)
from seqpat.mining.features import comparable, features
from seqpat.mining.sparse import row_keys

_USUAL_COVERAGE = 0.8  # so that one shared domain does not join two records
_WEAK_SILHOUETTE = 0.25  # Kaufman and Rousseeuw's bound for "no substantial structure"
_BYTES_PER_PAIR = 32  # the matrix, and the copies that mending and dividing it make


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Clustering(Table):
    """A row for each record, in input order. Clusters count from 0.

    The columns `record` and `leader`, which no file shows, are the positions in `records` of each
    row and of its representative. The properties are those of the rows, in a slice too.
    """

    records: Records
    method: str
    """How the clusters were made, in words."""
    all_distances: Array | None = None
    all_features: Features | None = None
    whole_tree: Array | None = None
    """These three are in the order in which the records were compared: the column `place`."""

    formats = ("tsv", "fasta", "clstr", "newick")
    figure = "clusters"

    @property
    def representatives(self) -> Array:
        """The position of each cluster's representative, as `SequenceSet.select` takes them."""
        firsts = np.unique(self["cluster"], return_index=True)[1]
        return np.asarray(self["leader"][firsts])

    @property
    def sizes(self) -> Array:
        """The records in each cluster, where one with `;size=N` counts as N."""
        which = np.unique(self["cluster"], return_inverse=True)[1]
        return np.bincount(which, self.get("size", 1)).astype(np.int64)

    @cached_property
    def distances(self) -> Array | None:
        whole = self.all_distances
        return None if whole is None else frozen(whole[np.ix_(self["place"], self["place"])])

    @cached_property
    def features(self) -> Features | None:
        """What k-means worked on."""
        return None if self.all_features is None else self.all_features[self["place"]]

    @cached_property
    def tree(self) -> Array | None:
        """SciPy's linkage matrix, whose leaves are the rows."""
        whole = self.whole_tree
        return None if whole is None else frozen(partitions.subtree(whole, self["place"]))

    @property
    def agreement(self) -> dict[str, float] | None:
        """With the labels: `adjusted_rand`, `mutual_information` and `purity`."""
        if "label" not in self or not any(self["label"]):
            return None
        from seqpat.evaluation import agreement

        return agreement(self["cluster"], self["label"])

    @staticmethod
    def check_formats(formats: Collection[str], *, table: bool, identity: bool, tree: bool) -> None:
        """Refuse what such a clustering cannot be written as, which is known before it is made."""
        if "clstr" in formats and not identity:
            raise OptionError(".clstr lists identities, so it needs `identity`")
        if "newick" in formats and not tree:
            linkages = ", ".join(partitions.LINKAGES)
            raise OptionError(f"a tree comes from `clusters` with `method` {linkages}")
        if "fasta" in formats and table:
            raise OptionError("the rows of a table are no sequences", "write .tsv")

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        records, has_tree = self.records, self.whole_tree is not None
        is_table = isinstance(records, Features)
        self.check_formats(formats, table=is_table, identity="identity" in self, tree=has_tree)
        for form in formats:
            if form == "newick" and self.tree is not None:
                yield form, format_newick(Branches.of_linkage(self.tree), self["name"].tolist())
            elif form == "clstr" and isinstance(records, SequenceSet):
                yield form, format_clstr(self, records)
            elif form == "fasta" and isinstance(records, SequenceSet):
                kept = records.select(self.representatives)
                yield form, with_sizes(kept, self.sizes) if "size" in self else kept
            else:
                yield form, self


@public_call
def cluster(
    records: RecordsLike,
    *,
    identity: float | None = None,
    coverage: float | None = None,
    fragments: bool = False,
    clusters: int | Literal["auto"] | None = None,
    method: str | None = None,
    labels: LabelsLike | None = None,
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
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Clustering:
    """The columns are `name`, `cluster` and `representative`; then with `identity` each record's
    `identity` and `coverage`, or else its `silhouette`. From `metric` on, see `distances`.

    >>> found = cluster(["GATTACAGATTACA", "CCCCGGGGCCCCA", "GATTACAGATTGCA"], identity=0.9)
    >>> found["cluster"].tolist()
    [0, 1, 0]
    """
    options = MetricOptions(
        metric=metric, strand=strand, circular=circular, normalize=normalize, shifts=shifts,
        shift_step=shift_step, min_overlap=min_overlap, word=word, word_sample=word_sample,
        mode=mode, matrix=matrix, match=match, mismatch=mismatch, gap_open=gap_open,
        gap_extend=gap_extend, preset=preset, weight=weight,
    )  # fmt: skip
    given = as_records(records, alphabet)
    known = {} if labels is None else {"label": as_text_labels(labels, given)}
    if identity is None:
        refuse("goes with `identity`", coverage=coverage, fragments=fragments)
        count = "auto" if clusters is None else clusters
        return _divided(given, count, method, options, known, seed, threads)
    stray = replace(options, strand=None, circular=None).given
    refuse("does not go with `identity`", clusters=clusters, method=method, **stray)
    if isinstance(given, Features):
        raise DataError("`identity` is for sequences", "for a table, give `clusters`")
    if not identity:
        raise OptionError("`identity` is a share above 0, such as 0.97, or a percentage")
    rule = JoinRule(
        as_share(identity=identity),
        as_share(coverage=_USUAL_COVERAGE if coverage is None else coverage),
        fragments,
        given.alphabet.uses_both_strands(strand),
    )
    return _around_centroids(given, rule, circular, known, threads)


def _leading(
    records: Records, groups: Array, leaders: Array, sizes: Array | None
) -> dict[str, Array]:
    names = np.array(records.names, object)
    columns = {"name": names, "cluster": groups, "representative": names[leaders]}
    return columns if sizes is None else columns | {"size": sizes}


def _around_centroids(
    records: SequenceSet,
    rule: JoinRule,
    circular: bool | None,
    labels: dict[str, Array],
    threads: int | None,
) -> Clustering:
    plain, sizes = replace(records, spelling=None).without_gaps(), stated_sizes(records)
    if circular is not None:
        plain = replace(plain, circular=np.full(len(plain), circular))
    plain, weights = seamless(plain), np.ones(len(plain)) if sizes is None else sizes
    reads = plain.alphabet == DNA and not rule.fragments
    distinct, rows, flipped = abundance_order(plain, weights, rule.both_strands, reads=reads)
    joins = greedy_joins(plain.select(distinct), rule, threads)  # copies share the first's fate
    numbers = np.cumsum(joins.leader == np.arange(len(distinct))) - 1
    groups, leaders = numbers[joins.leader[rows]], distinct[joins.leader[rows]]
    columns = {"identity": joins.identity[rows], "coverage": joins.coverage[rows]}
    columns |= {"strand": strand_column(joins.reverse[rows] ^ flipped)} if rule.both_strands else {}
    return Clustering(
        _leading(records, groups, leaders, sizes) | columns | labels,
        {"record": np.arange(len(records)), "leader": leaders},
        records=records,
        method=f"{100 * rule.identity:g}% identity and {100 * rule.coverage:g}% coverage",
    )


def _distances(records: Records, options: MetricOptions, threads: int | None) -> tuple[Array, str]:
    """Distances that are symmetric, and never negative or missing; and what they are."""
    cure = "use `identity` or `method='kmeans'`, or a sample of the records"
    require_memory(_BYTES_PER_PAIR * len(records) ** 2, f"comparing {len(records):,} records", cure)
    if isinstance(records, Features):
        from scipy.spatial.distance import pdist, squareform

        refuse("is for sequences, not for a table", **replace(options, weight=None).given)
        rows = comparable(records, options.weight)
        if isinstance(rows, np.ndarray):
            return squareform(pdist(rows)), "Euclidean distance"
        from sklearn.metrics import euclidean_distances

        return euclidean_distances(rows), "Euclidean distance"
    metric = choose_metric(records, None, options)
    matrix = matrix_of(metric, True, threads)
    matrix = matrix if metric.symmetric else np.fmin(matrix, matrix.T)
    matrix[np.isnan(matrix)] = np.nanmax(matrix) or 1
    return matrix.clip(0, out=matrix), metric.label


def _divided(
    given: Records,
    count: int | str,
    method: str | None,
    options: MetricOptions,
    labels: dict[str, Array],
    seed: int,
    threads: int | None,
) -> Clustering:
    method = method or ("kmeans" if isinstance(given, Features) else "kmedoids")
    one_of(partitions.METHODS, method=method)
    if count != "auto" and (isinstance(count, str) or count < 1):
        raise OptionError(f"`clusters` is a number from 1 up, or auto, not {count!r}")
    order, distinct, _ = content_order(given if isinstance(given, Features) else seamless(given))
    records, places, most = given.select(order), np.argsort(order), len(distinct)
    stated = stated_sizes(given)
    sizes = np.ones(len(given)) if stated is None else stated[order].astype(float)
    table = tree = None
    if precomputed := method != "kmeans":
        space, label = _distances(records, options, threads)
        rows = comparable(records, options.weight) if isinstance(records, Features) else None
        if method in partitions.LINKAGES:
            divide = partial(partitions.by_tree, tree := partitions.linked(space, method))
        else:
            costs = space if stated is None else space * sizes
            divide = partial(partitions.by_medoids, costs, seed, threads)
    else:
        stray = replace(options, word=None, strand=None, weight=None).given
        refuse("does not go with `method='kmeans'`, which works on word frequencies", **stray)
        table = features(records, word=options.word, strand=options.strand, threads=threads)
        space = rows = comparable(table, options.weight)
        label, most = f"{len(table.columns):,} features", len(set(row_keys(space)))
        divide = partial(partitions.by_means, space, sizes, seed)
    if isinstance(count, str):
        groups = partitions.best_division(divide, space, rows, sizes, most, seed)
    elif count > most:
        raise DataError(f"{count:,} clusters need as many distinct records, and there are {most:,}")
    else:
        groups = divide(count)
    groups = partitions.largest_first(groups, sizes)
    widths = silhouettes(space, groups, sizes, precomputed=precomputed).round(4)
    if groups.any() and np.average(widths, weights=sizes) < _WEAK_SILHOUETTE:
        log.warning("a silhouette under %s is weak: the clusters overlap", _WEAK_SILHOUETTE)
    centres = partitions.centres(space, groups, sizes, precomputed=precomputed)
    leaders, columns = order[centres][groups[places]], {"silhouette": widths[places] + 0.0}
    return Clustering(
        _leading(given, groups[places], leaders, stated) | columns | labels,
        {"record": np.arange(len(given)), "leader": leaders, "place": places},
        records=given,
        method=f"k-{method[1:]} on {label}" if tree is None else f"{method} linkage on {label}",
        all_distances=space if precomputed else None,
        all_features=table,
        whole_tree=tree,
    )
