"""How well a score tells genuine pairs, which share a label, from impostors.

A pair is accepted if its distance is at most the threshold, or its similarity at least that.
A pair without a score (NaN) is never accepted, and is left out of means and deviations.
"""

import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from seqpat.compute import log
from seqpat.core import Array, Table
from seqpat.core.arrays import frozen
from seqpat.errors import DataError, OptionError
from seqpat.evaluation.predictions import Evaluation, numbered

_ENOUGH_ACCEPTS = 10  # for the data to place a criterion to within about a third of its level


class Criterion(NamedTuple):
    """A threshold, where it came from, and the error rates that the data show at it."""

    threshold: float
    source: Literal["data", "fitted tail"]
    false_accept: float
    false_reject: float


def _ascending(scores: ArrayLike, similarity: bool) -> Array:
    distances = np.array(scores, float).ravel()
    if similarity:
        distances *= -1
    distances[np.isnan(distances)] = np.inf
    distances.sort()
    return distances


@dataclass(frozen=True, eq=False, repr=False)
class Matching(Evaluation):
    """The statistics of a matcher, from its distances or, with `similarity`, its scores.

    `hamming` says that the distances are shares of differing bits; `label` names them in figures.

    >>> Matching([0.1, 0.2, 0.45], [0.4, 0.5, 0.6, 0.7]).rates(0.4)
    (0.25, 0.3333333333333333)
    """

    genuine_scores: ArrayLike
    impostor_scores: ArrayLike
    """Both are kept from the closest on, and a pair without a score as infinitely far."""
    _: KW_ONLY
    similarity: bool = False
    hamming: bool = False
    label: str = "distance"
    ranks: Array | None = None
    """For each record that has a mate, the rank of its own label among all labels."""
    bullseye: float | None = None
    """The share of a record's class among its nearest, twice as many as the class holds."""

    figure = "matching"

    def __post_init__(self) -> None:
        for key in ("genuine_scores", "impostor_scores"):
            vars(self)[key] = self._signed(_ascending(getattr(self, key), self.similarity))
        super().__post_init__()
        if not (self._genuine[:1] < np.inf).any():
            raise DataError("no genuine pair has a score; some label needs two records")
        if not (self._impostor[:1] < np.inf).any():
            raise DataError("no impostor pair has a score; there must be two different labels")

    @property
    def _sign(self) -> int:
        return -1 if self.similarity else 1

    def _signed(self, values: ArrayLike) -> Array:
        """Scores as distances, or back."""
        return frozen(np.negative(values) if self.similarity else np.asarray(values))

    @cached_property
    def _genuine(self) -> Array:
        return self._signed(self.genuine_scores)

    @cached_property
    def _impostor(self) -> Array:
        return self._signed(self.impostor_scores)

    @classmethod
    def of_matrix(
        cls,
        matrix: ArrayLike,
        labels: ArrayLike,
        gallery: ArrayLike | None = None,
        *,
        similarity: bool = False,
        hamming: bool = False,
        label: str = "distance",
    ) -> "Matching":
        """From the scores of records against each other, or against a gallery with these labels."""
        scores, within = np.asarray(matrix, float), gallery is None
        sides = [np.asarray(side, object) for side in (labels, labels if within else gallery)]
        if scores.shape != tuple(map(len, sides)):
            raise DataError("the matrix needs a label for each row and for each column")
        rows, columns = np.split(numbered(np.concatenate(sides))[1], [len(scores)])
        same = rows[:, None] == columns
        wanted = np.ones_like(same)
        if within and np.array_equal(scores, scores.T, equal_nan=True):
            wanted = ~np.tri(len(scores), dtype=bool)
        elif within:
            np.fill_diagonal(wanted, False)
        genuine, impostor = scores[wanted & same], scores[wanted & ~same]
        found = cls(genuine, impostor, similarity=similarity, hamming=hamming, label=label)
        ranks, bullseye = _retrieval(scores, found._sign, rows, columns, within)
        vars(found).update(ranks=frozen(ranks), bullseye=bullseye)  # `replace` would sort again
        return found

    @property
    def genuine(self) -> Array:
        """The finite scores of genuine pairs, from the closest on."""
        return self._sign * self._genuine[np.isfinite(self._genuine)]

    @property
    def impostor(self) -> Array:
        """The finite scores of impostors, from the closest on."""
        return self._sign * self._impostor[np.isfinite(self._impostor)]

    @cached_property
    def fits(self) -> tuple[NormalDist, NormalDist]:
        """The Gaussians of the genuine scores and of the impostors'."""
        sides = self.genuine, self.impostor
        genuine, impostor = (NormalDist(s.mean(), s.std() * (s[0] != s[-1])) for s in sides)
        return genuine, impostor

    def _rates(self, distances: ArrayLike) -> tuple[Array, Array]:
        accepted, matched = (s.searchsorted(distances, "right") for s in self._sides)
        count = len(self._genuine)
        return accepted / len(self._impostor), (count - matched) / count

    @property
    def _sides(self) -> tuple[Array, Array]:
        return self._impostor, self._genuine

    def rates(self, threshold: float) -> tuple[float, float]:
        """The false accept and the false reject rate."""
        accept, reject = self._rates(min(self._sign * threshold, np.finfo(float).max))
        return float(accept), float(reject)

    @cached_property
    def roc(self) -> Table:
        """`threshold`, `false_accept` and `false_reject` at each corner of the curve."""
        steps = np.unique(self._genuine)
        before = self._impostor[np.maximum(self._impostor.searchsorted(steps) - 1, 0)]
        corners = np.unique(np.concatenate([[-np.inf], steps, before, self._impostor[-1:]]))
        accept, reject = self._rates(corners)
        thresholds = self._sign * corners + 0.0
        return Table({"threshold": thresholds, "false_accept": accept, "false_reject": reject})

    @property
    def auc(self) -> float:
        """The chance that a genuine pair scores better than an impostor. A tie counts half."""
        ahead = sum(self._impostor.searchsorted(self._genuine, s).mean() for s in ("left", "right"))
        return float(1 - ahead / (2 * len(self._impostor)))

    @property
    def equal_error_rate(self) -> float:
        """Where the curve, drawn with straight lines, has both rates equal."""
        accept, reject = self.roc["false_accept"], self.roc["false_reject"]
        return float(np.interp(0, accept - reject, accept))

    @property
    def d_prime(self) -> float:
        """How far apart the means are, over the root of the mean variance."""
        genuine, impostor = self.fits
        spread = math.sqrt((genuine.variance + impostor.variance) / 2)
        gap = abs(genuine.mean - impostor.mean)
        return gap / spread if spread else math.inf if gap else 0.0

    @property
    def degrees_of_freedom(self) -> float:
        """How many independent comparisons would spread the impostors as they are spread."""
        mean, variance = self.fits[1].mean, self.fits[1].variance
        return mean * (1 - mean if self.hamming else mean) / variance if variance else math.nan

    def supported(self, level: float) -> float:
        """This level, or else the least that the impostors can show.

        Whatever their distribution, a new impostor beats all N of them once in N + 1 times.
        """
        if not 0 < level < 1:
            raise OptionError(f"`level` is a share between 0 and 1, not {level}")
        return max(level, 1 / (len(self._impostor) + 1))

    def criterion(self, level: float = 0.001) -> Criterion:
        """The threshold that accepts at most this share of impostors.

        The level is raised to what is `supported`. Where it comes to only a few impostors, their
        Gaussian decides if that is stricter, unless it expects far more than they show.
        """
        if (least := self.supported(level)) > level:
            facts = f"{len(self._impostor):,}", level, least
            log.warning("%s impostors cannot show a level of %g; the criterion is for %.3g", *facts)
            level = least
        allowed = math.floor(level * len(self._impostor) * (1 + 1e-12))
        refused = self._impostor[min(allowed, len(self._impostor) - 1)]
        fit = self.fits[1]
        tail = self._sign * fit.mean + fit.stdev * NormalDist().inv_cdf(level)
        expected = NormalDist(self._sign * fit.mean, fit.stdev or 1e-300).cdf(refused)
        refuted = allowed and expected * len(self._impostor) > 2 * allowed + _ENOUGH_ACCEPTS
        if allowed < _ENOUGH_ACCEPTS and tail < refused and not refuted:
            return Criterion(self._sign * tail, "fitted tail", *self.rates(self._sign * tail))
        nearer = [s[k - 1] for s in self._sides if (k := s.searchsorted(refused))]
        last = max(nearer, default=refused - max(abs(refused), 1) * 1e-6)
        threshold = self._sign * float(last if refused == np.inf else (last + refused) / 2)
        return Criterion(threshold, "data", *self.rates(threshold))

    @property
    def cumulative_match(self) -> Table:
        """The share of records, `identified`, whose label is among the first `rank` labels."""
        if self.ranks is None:
            raise DataError("ranks need to know which records were compared, not only the scores")
        found = np.bincount(self.ranks[np.isfinite(self.ranks)].astype(np.intp), minlength=2)[1:]
        ranks = np.arange(1, len(found) + 1)
        return Table({"rank": ranks, "identified": found.cumsum() / len(self.ranks)})

    def summary(self, level: float = 0.001) -> dict[str, float | str]:
        """Every statistic by name, with the criterion for this significance level."""
        criterion, found = self.criterion(level), dict[str, float | str]()
        sides = zip(("genuine", "impostor"), self._sides[::-1], self.fits, strict=True)
        for side, scores, fit in sides:
            found |= {f"{side}_pairs": len(scores), f"{side}_mean": fit.mean}
            found[f"{side}_deviation"] = fit.stdev
        found["undecided_pairs"] = sum(int((s == np.inf).sum()) for s in self._sides)
        for key in ("auc", "equal_error_rate", "d_prime", "degrees_of_freedom"):
            found[key] = getattr(self, key)
        found |= {"level": self.supported(level), "criterion": criterion.threshold}
        found |= {"criterion_from": criterion.source, "false_accept": criterion.false_accept}
        found["false_reject"] = criterion.false_reject
        if self.ranks is not None and self.bullseye is not None:
            found |= {"rank_1": float((self.ranks == 1).mean()), "bullseye": self.bullseye}
        return found

    def table(self, level: float = 0.001) -> Table:
        """The `summary` as the columns `statistic` and `value`, to six digits."""
        summary = self.summary(level)
        rounded = (float(f"{v:.6g}") if isinstance(v, float) else v for v in summary.values())
        values = np.array([int(v) if v in (0, 1) else v for v in rounded], object)
        return Table({"statistic": list(summary), "value": values})

    def __repr__(self) -> str:
        """All the rows, as the first few are only counts and means."""
        rows = (f"{row['statistic']:20}{row['value']}" for row in self.table())
        return "\n".join([f"Matching by {self.label}", *rows])


def _retrieval(
    scores: Array, sign: int, rows: Array, columns: Array, within: bool
) -> tuple[Array, float]:
    """The ranks and the bullseye score. Ties count against a record."""
    order = np.argsort(columns, kind="stable")
    classes, starts, sizes = np.unique(columns[order], return_index=True, return_counts=True)
    ranks, found, sought = [], 0, 0
    for row in np.flatnonzero(np.isin(rows, classes[sizes > within])):
        distances, own = sign * scores[row], classes.searchsorted(rows[row])
        distances[np.isnan(distances)] = np.inf
        if within:
            distances[row] = np.inf
        best = np.minimum.reduceat(distances[order], starts)
        ranks.append((best <= best[own]).sum() if best[own] < np.inf else np.inf)
        # Within one set, the score's custom is that a record finds itself.
        size, mates = sizes[own], columns == rows[row]
        mine, others = np.sort(distances[mates]), distances[~mates]
        others = np.sort(np.partition(others, min(2 * size, len(others) - 1))[: 2 * size])
        places = np.arange(1, size + 1) + within + others.searchsorted(mine, "right")
        found += within + int(((places <= 2 * size) & (mine < np.inf)).sum())
        sought += size
    return np.array(ranks, float), float(found / sought)


def _split(scores: ArrayLike, positive: ArrayLike) -> Matching:
    values, truth = np.asarray(scores, float), np.asarray(positive)
    if values.shape != truth.shape or not np.isin(truth, (0, 1)).all():
        raise DataError("each score needs one True or False")
    if truth.all() or not truth.any():
        raise DataError("a ROC curve needs both positive and negative records")
    return Matching(values[truth == 1], values[truth == 0], similarity=True)


def auc(scores: ArrayLike, positive: ArrayLike) -> float:
    """The area under the ROC curve of scores that should be higher where `positive` is true.

    >>> auc([0.9, 0.8, 0.3, 0.1], [True, False, True, False])
    0.75
    """
    return _split(scores, positive).auc


def roc(scores: ArrayLike, positive: ArrayLike) -> Table:
    """The corners of that curve: `threshold`, `false_accept` and `false_reject`."""
    return _split(scores, positive).roc
