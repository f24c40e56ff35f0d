"""Cluster records: around representatives at an identity, or into a number of groups."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Alphabet, Array, Content, Features, SequenceSet, Table
from seqpat.core.options import refuse
from seqpat.core.tables import strand_column
from seqpat.distance import choose_metric, matrix_of
from seqpat.errors import DataError, OptionError
from seqpat.io.findings import format_clstr, format_newick
from seqpat.mining.clustering import partitions
from seqpat.mining.clustering.greedy import greedy_joins
from seqpat.mining.clustering.prefilter import Rule
from seqpat.mining.features import comparable, features
from seqpat.mining.records import Labels, Records, RecordsLike, as_labels, as_records, content_order

COVERAGE = 0.8
_SILHOUETTES = 20_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Clustering(Table):
    """A row for each record, in input order. Clusters count from 0."""

    records: Records
    method: str = ""
    """How the clusters were made, in words."""
    distances: Array | None = None
    tree: Array | None = None
    """SciPy's linkage matrix, whose leaves are the rows."""
    features: Features | None = None
    """What k-means worked on."""
    agreement: dict[str, float] | None = None
    """With the labels: `adjusted_rand`, `mutual_information` and `purity`."""

    formats = ("tsv", "fasta", "clstr", "newick")
    figure = "clusters"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            if form == "tsv":
                yield form, self
            elif form == "newick":
                if self.tree is None:
                    raise OptionError(
                        f"a tree comes from `method` {', '.join(partitions.LINKAGES)}"
                    )
                yield form, format_newick(self.tree, self.records.names)
            elif not isinstance(self.records, SequenceSet):
                raise OptionError("the rows of a table are no sequences; write .tsv")
            elif form == "fasta":
                yield form, self.records.select(self.representatives)
            elif "identity" not in self:
                raise OptionError(".clstr lists identities, so it needs `identity`")
            else:
                yield form, format_clstr(self, self.records)

    @property
    def representatives(self) -> Array:
        """The position of each cluster's representative, as `SequenceSet.select` takes them."""
        firsts = np.unique(self["cluster"], return_index=True)[1]
        return np.asarray(self["leader"][firsts])


def cluster(
    records: RecordsLike,
    *,
    identity: float | None = None,
    coverage: float | None = None,
    fragments: bool = False,
    clusters: int | Literal["auto"] | None = None,
    method: str | None = None,
    labels: Labels | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    **options: Any,
) -> Clustering:
    """The columns are `name`, `cluster` and `representative`; then with `identity` each record's
    `identity` and `coverage`, or else its `silhouette`. The options are those of `distances`.

    >>> found = cluster(["GATTACAGATTACA", "CCCCGGGGCCCCA", "GATTACAGATTGCA"], identity=0.9)
    >>> found["cluster"].tolist()
    [0, 1, 0]
    """
    found = as_records(records, alphabet)
    known = None if labels is None else as_labels(labels, found)
    if identity is None:
        refuse("goes with `identity`", coverage=coverage, fragments=fragments)
        result = _divided(
            found, "auto" if clusters is None else clusters, method, seed, threads, options
        )
    else:
        strand, circular = options.pop("strand", None), options.pop("circular", None)
        refuse("does not go with `identity`", clusters=clusters, method=method, **options)
        if isinstance(found, Features):
            raise DataError("`identity` is for sequences; for a table, give `clusters`")
        rule = Rule(
            _share(identity, "identity"),
            COVERAGE if coverage is None else coverage and _share(coverage, "coverage"),
            fragments,
            found.alphabet.uses_both_strands(strand),
            bool(found.circular.any()) if circular is None else circular,
        )
        result = _around_centroids(found, rule, threads)
    if known is not None:
        from seqpat.evaluation import agreement

        whole, result = result, result.with_columns(label=known)
        vars(result).update(
            vars(whole) | vars(result), agreement=agreement(whole["cluster"], known)
        )
    return result


def _share(value: float, option: str) -> float:
    """A share, which may have been given as a percentage."""
    if not 0 < value <= 100 or 1 < value < 10:
        raise OptionError(f"`{option}` is a share, such as 0.97, or a percentage, not {value:g}")
    return value if value <= 1 else round(value / 100, 12)


def _table(records: Records, groups: Array, leaders: Array, **columns: Array) -> Clustering:
    names = np.array(records.names, object)
    shown = {"name": names, "cluster": groups, "representative": names[leaders], **columns}
    return Clustering(shown, {"leader": leaders}, records=records)


def _around_centroids(records: SequenceSet, rule: Rule, threads: int | None) -> Clustering:
    plain = replace(records, spelling=None).without_gaps()
    order, new = content_order(plain)
    joins = greedy_joins(plain.select(order[new]), rule, threads)
    rows = (np.cumsum(new) - 1)[np.argsort(order)]  # copies share the fate of the first
    leaders = joins.leader[rows]
    numbers = np.cumsum(joins.leader == np.arange(len(joins.leader))) - 1
    columns = {"identity": joins.identity[rows], "coverage": joins.coverage[rows]}
    columns |= {"strand": strand_column(joins.reverse[rows])} if rule.both_strands else {}
    result = _table(records, numbers[leaders], order[new][leaders], **columns)
    return replace(
        result, method=f"{100 * rule.identity:g}% identity and {100 * rule.coverage:g}% coverage"
    )


def _matrix(records: Records, threads: int | None, options: dict[str, Any]) -> tuple[Array, str]:
    """Distances that are symmetric, and never negative or missing; and what they are."""
    cure = "use `identity` or `method='kmeans'`, or take a sample with seqpat convert"
    require_memory(32 * len(records) ** 2, f"comparing {len(records):,} records", cure)
    if isinstance(records, Features):
        from scipy.spatial.distance import pdist, squareform

        refuse("is for sequences, not for a table", **options)
        return squareform(pdist(comparable(records))), "Euclidean distance"
    metric = choose_metric(records, **options)
    matrix = matrix_of(metric, True, threads)
    matrix = matrix if metric.symmetric else np.fmin(matrix, matrix.T)
    matrix[np.isnan(matrix)] = np.nanmax(matrix) or 1
    return matrix.clip(0, out=matrix), metric.label


def _divided(
    given: Records,
    count: int | str,
    method: str | None,
    seed: int,
    threads: int | None,
    options: dict[str, Any],
) -> Clustering:
    method = method or ("kmeans" if isinstance(given, Features) else "kmedoids")
    if method not in partitions.METHODS:
        raise OptionError(f"`method` is one of {', '.join(partitions.METHODS)}, not {method!r}")
    if count != "auto" and (isinstance(count, str) or count < 1):
        raise OptionError(f"`clusters` is a number from 1 up, or auto, not {count!r}")
    order, new = content_order(given)
    records, back, most = given.select(order), np.argsort(order), int(new.sum())
    table = tree = None
    if method == "kmeans":
        wording = {key: options.pop(key, None) for key in ("word", "strand")}
        refuse("does not go with `method='kmeans'`, which works on word frequencies", **options)
        table = features(records, **wording)
        space, label = comparable(table), f"{len(table.columns):,} features"
        divide, most = partial(partitions.by_means, space, seed), len(np.unique(space, axis=0))
    else:
        space, label = _matrix(records, threads, options)
        divide = partial(partitions.by_medoids, space, seed, threads)
        if method in partitions.LINKAGES:
            divide = partial(partitions.by_tree, tree := partitions.linked(space, method))
    if isinstance(count, str):
        groups = partitions.best_division(divide, space, most, seed, precomputed=table is None)
    elif count > most:
        raise DataError(f"{count:,} clusters need as many distinct records, and there are {most:,}")
    else:
        groups = divide(count)
    groups, columns = _largest_first(groups), {}
    if len(groups) <= _SILHOUETTES:
        widths = partitions.silhouettes(space, groups, precomputed=table is None)
        columns["silhouette"] = widths.round(4)[back]
    leaders = order[_central(space, groups, precomputed=table is None)][groups]
    result = _table(given, groups[back], leaders[back], **columns)
    result = replace(
        result,
        method=(
            f"{method} linkage on {label}" if tree is not None else f"k-{method[1:]} on {label}"
        ),
    )
    if table is None:
        result = replace(result, distances=space[np.ix_(back, back)])
    else:
        result = replace(result, features=table.select(back))
    if tree is not None:
        tree[:, :2] = np.append(order, np.arange(len(order), 2 * len(order)))[
            tree[:, :2].astype(int)
        ]
        result = replace(result, tree=tree)
    return result


def _largest_first(groups: Array) -> Array:
    _, firsts, which, sizes = np.unique(groups, True, True, True)
    return np.asarray(np.argsort(np.lexsort((firsts, -sizes)))[which])


def _central(space: Array, groups: Array, *, precomputed: bool) -> Array:
    """Each cluster's medoid, or its row nearest to the mean."""
    found = []
    for members in np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1]):
        rows = space[np.ix_(members, members)] if precomputed else space[members]
        costs = rows if precomputed else (rows - rows.mean(axis=0)) ** 2
        found.append(members[costs.sum(axis=1).argmin()])
    return np.array(found)
