"""A genetic search for the best motif. An individual is a choice of sites, one a piece at most.

Many seeds of one site each are tried first. The best of them breed: a child takes each piece's
site from either parent, is shifted, widened or thinned, is refined by a few steps of EM, and
replaces its first parent if it is fitter. The population shrinks as it improves.

Motifs of different widths, and common and rare ones, evolve in niches of their own: at first a
short or rare nothing has more evidence than a half-found long motif, and would crowd it out.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array
from seqpat.mining.discovery.dataset import LONGEST_PIECE, MARGIN, WIDEST, Dataset

_TASK_SYMBOLS = 5e6  # scored in one task, over all its steps of EM
_NICHE_WIDTHS = (7, 10, 13, 18)  # about a third apart; mutation finds the widths between
_NICHE_SHARES = (0.85, 0.25)  # of the pieces that hold a site: a common motif, and a rare one
_CROSSED, _THINNED = 0.25, 0.5  # the shares of children in which half the sites change so
_LEAST_GAIN = 0.1  # nats of evidence, for which a change of width is kept
_SEARCHED = 40_000  # symbols; a larger input is sampled until the last stage


class Effort(NamedTuple):
    """For each niche. The seeds get two steps of EM, and each child three."""

    seeds: int = 1200
    generations: tuple[int, ...] = (64, 64, 64, 32, 32, 32, 16, 16, 16, 8, 8, 8, 8, 8)


class Population(NamedTuple):
    """A row for each individual."""

    sites: Array
    widths: Array
    shares: Array
    evidence: Array

    def take(self, rows: Array | slice) -> "Population":
        return Population(*(column[rows] for column in self))

    def best(self, count: int) -> "Population":
        """The fittest, with copies of one motif last."""
        order = np.argsort(-self.evidence, kind="stable")
        copies = np.diff(self.evidence[order].round(2), prepend=np.inf) == 0
        return self.take(order[np.argsort(copies, kind="stable")[:count]])


def joined(parts: list[Population]) -> Population:
    return Population(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class MotifSearch:
    data: Dataset
    widths: tuple[int, int]
    """The least and the greatest."""

    def fit(self, motifs: Population, steps: int) -> tuple[Population, Array, Array]:
        """The motifs after EM, and the last one's counts and the probabilities of its sites."""
        from seqpat.mining.discovery._em import EmFit, EmScratch, refine

        data, room, count = self.data, LONGEST_PIECE + MARGIN, len(motifs.widths)
        scratch = EmScratch(
            weights=np.zeros(2 * WIDEST * data.stride + 1, np.int16),
            scores=np.zeros(room, np.int16),
            sites=np.empty(2 * room, np.int64),
            odds=np.empty(2 * room),
        )
        out = EmFit(
            sites=np.empty((count, len(data.pieces)), np.int64),
            evidence=np.empty(count),
            counts=np.zeros((motifs.widths.max(), data.stride)),
            posteriors=np.empty(len(data.pieces)),
        )
        sites, widths, shares, _ = map(np.ascontiguousarray, motifs)
        refine(data, sites, widths, shares, steps, scratch, out)
        return motifs._replace(sites=out.sites, evidence=out.evidence), out.counts, out.posteriors

    def refined(self, motifs: Population, steps: int, threads: int | None = 1) -> Population:
        costs = np.full(len(motifs.widths), steps * np.diff(self.data.pieces).sum())
        tasks = list(map(motifs.take, split_by_cost(costs, _TASK_SYMBOLS)))
        return joined(list(run_tasks(_fitted, (self, steps), tasks, threads=threads)))

    def resized(self, motifs: Population, left: Array, right: Array) -> Population:
        """With so many columns added on each side, as far as the widths allow."""
        widths = (motifs.widths + left + right).clip(*self.widths)
        right = widths - motifs.widths - left
        moves = np.where(motifs.sites & 1, right[:, None], left[:, None])
        sites = np.where(motifs.sites < 0, -1, motifs.sites - 2 * moves)
        return motifs._replace(sites=sites, widths=widths)

    def children(self, parents: Population, rng: np.random.Generator) -> Population:
        count, shape = len(parents.widths), parents.sites.shape
        mates = parents.sites[rng.integers(count, size=count)]
        crossed, thinned = (
            rng.random(shape) < (rng.random((count, 1)) < r) / 2 for r in (_CROSSED, _THINNED)
        )
        sites = np.where(thinned, -1, np.where(crossed, mates, parents.sites))
        shift, (left, right) = rng.integers(-2, 3, count), rng.choice([-1, 0, 0, 1], (2, count))
        return self.resized(parents._replace(sites=sites), left + shift, right - shift)


def _fitted(shared: tuple[MotifSearch, int], motifs: Population) -> Population:
    return shared[0].fit(motifs, shared[1])[0]


def _evolve(shared: tuple[MotifSearch, Array, Effort], niche: tuple[int, float, int]) -> Population:
    """The best motif of a niche. `centres` are places to seed, the most promising first."""
    (search, centres, effort), (width, share, seed) = shared, niche
    rng, count = np.random.default_rng(seed), min(effort.seeds, len(centres))
    chosen = np.append(centres[: count // 4], rng.permutation(centres[count // 4 :]))[:count]
    seeds = 2 * (chosen[:, None] - width // 2), np.full(count, width), np.full(count, share)
    motifs = search.refined(Population(*seeds, np.zeros(count)), 2)
    for size in effort.generations:
        motifs = motifs.best(size)
        children = search.refined(search.children(motifs, rng), 3)
        rows = np.arange(len(motifs.widths))
        motifs = joined([motifs, children]).take(
            rows + len(rows) * (children.evidence > motifs.evidence)
        )
    return search.refined(motifs.best(8), 8).best(1)


def _polish(search: MotifSearch, motifs: Population, threads: int | None) -> Population:
    """Learn how many pieces hold a site, and add or drop columns while the evidence rises."""
    best = search.refined(motifs._replace(shares=-motifs.shares), 12, threads).best(1)
    left, right = np.array([[0, 1, -1, 0, 0, 1, -1, 3, 0], [0, 0, 0, 1, -1, -1, 1, 0, 3]])
    for _ in range(2 * WIDEST):
        tried = search.resized(best.take(np.zeros_like(left)), left, right)
        tried = search.refined(tried, 8, threads).best(1)
        if tried.evidence[0] < best.evidence[0] + _LEAST_GAIN:
            break
        best = tried
    return best


def best_motif(
    search: MotifSearch,
    centres: Array,
    effort: Effort,
    rng: np.random.Generator,
    threads: int | None,
) -> Population:
    order = rng.permutation(len(search.data.pieces))
    sizes = np.diff(search.data.pieces[order]).cumsum()
    chosen = np.sort(order[: sizes.searchsorted(_SEARCHED) + 1])
    sample = replace(search, data=search.data._replace(pieces=search.data.pieces[chosen]))
    widths = np.unique(np.clip(_NICHE_WIDTHS, *search.widths)).tolist()
    niches = [(w, share, int(rng.integers(1 << 62))) for w in widths for share in _NICHE_SHARES]
    winners = run_tasks(
        _evolve, (sample, centres, effort), niches, threads=threads, label="searching"
    )
    return _polish(search, joined(list(winners)), threads)
