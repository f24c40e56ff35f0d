import numpy as np
import pytest

from seqpat.alignment.chaining import Chains
from seqpat.alignment.extension import Extension, follow_chains
from seqpat.core import DNA, Alphabet, Scoring
from tests.alignment.naive import mutate

pytestmark = pytest.mark.kernel

_LETTERS = Alphabet([f"s{k}" for k in range(20)], unknown="?")
_WORDS = Alphabet([f"w{k}" for k in range(70_000)], unknown="?")
_LOPSIDED = np.random.default_rng(1).integers(-5, 1, (21, 21)) + 9 * np.eye(21)
_PLAIN = {"match": 2, "mismatch": -3, "gap_open": 7, "gap_extend": 2}
SCORINGS = {
    "identity": (Scoring(DNA, **_PLAIN), None),
    "transitions": (Scoring(DNA, match=2, mismatch=-2.5, gap_open=9, gap_extend=1), -0.5),
    "matrix": (Scoring(_LETTERS, matrix=_LOPSIDED, gap_open=12, gap_extend=2), None),
    "words": (Scoring(_WORDS, **_PLAIN), None),
}


@pytest.fixture(params=SCORINGS)
def extension(request):
    scoring, transition = SCORINGS[request.param]
    return Extension(scoring, 100, transition)


def noise(rng, extension, length):
    alphabet = extension.scoring.alphabet
    return rng.integers(alphabet.definite, size=length).astype(alphabet.dtype)


def relatives(rng, extension, length, rate):
    """A sequence and a worn copy, with a few unknown symbols that face one another."""
    a, alphabet = noise(rng, extension, length), extension.scoring.alphabet
    a[rng.random(length) < rate / 8] = alphabet.known
    return a, mutate(rng, a, rate, alphabet.definite)


def pair_scores(extension, x, y):
    scoring, x, y = extension.scoring, x.astype(int), y.astype(int)
    scores = scoring.pairs(x, y) / scoring.scale
    if extension.transition is None:
        return scores
    return np.where((x ^ y == 2) & (np.maximum(x, y) < 4), extension.transition, scores)


def gotoh(extension, a, b):
    """For every two prefixes, the best score of aligning them whole."""
    opening, more = extension.scoring.gap_open, extension.scoring.gap_extend
    pairs = pair_scores(extension, *np.broadcast_arrays(a[:, None], b[None])).tolist()
    h, e, f = (np.full((len(a) + 1, len(b) + 1), -np.inf).tolist() for _ in range(3))
    h[0][0] = 0
    for i, j in list(np.ndindex(len(a) + 1, len(b) + 1))[1:]:
        if j:
            e[i][j] = max(e[i][j - 1] - more, h[i][j - 1] - opening)
        if i:
            f[i][j] = max(f[i - 1][j] - more, h[i - 1][j] - opening)
        paired = h[i - 1][j - 1] + pairs[i - 1][j - 1] if i and j else -np.inf
        h[i][j] = max(paired, e[i][j], f[i][j])
    return np.array(h)


def chained(*chains):
    parts = [Chains(np.array(c), np.array([0, len(c)]), np.ones(1)) for c in chains]
    return Chains.joined(parts)


def followed(extension, a, b, chains, bounds=None, **options):
    """The alignments, once each is seen to rise, to keep its bounds and to have its score."""
    bounds = np.tile([0, len(a), 0, len(b)] if bounds is None else bounds, (len(chains), 1))
    found, owners = follow_chains(a, b, chains, bounds, extension, **options)
    scoring, gaps = extension.scoring, found.skipped()
    assert (gaps >= 0).all()
    assert (found.anchors[:, 2] > 0).all()
    assert (found.starts >= bounds[owners, ::2]).all()
    assert (found.ends <= bounds[owners, 1::2]).all()
    gains = [pair_scores(extension, a[i : i + n], b[j : j + n]).sum() for i, j, n in found.anchors]
    costs = (scoring.gap_open + (gaps - 1) * scoring.gap_extend) * (gaps > 0)
    totals = np.append(0, np.cumsum(gains - costs.sum(axis=1)))
    assert found.scores.tolist() == np.diff(totals[found.offsets]).tolist()
    return found, owners


def test_both_ends_go_as_far_as_the_full_matrix_says(rng, extension):
    for _ in range(60):
        left, right = (relatives(rng, extension, rng.integers(50), 0.2) for _ in range(2))
        seed, ends = noise(rng, extension, 8), noise(rng, extension, (4, 15))
        a, b = (np.hstack([ends[k], left[k], seed, right[k], ends[k + 2]]) for k in (0, 1))
        i, j = 15 + len(left[0]), 15 + len(left[1])
        bounds = rng.integers([0, i + 8, 0, j + 8], [i + 1, len(a) + 1, j + 1, len(b) + 1])
        bounds = np.where(rng.random(4) < 0.3, bounds, [0, len(a), 0, len(b)])
        found, _ = followed(extension, a, b, chained([[i, j, 8]]), bounds)
        back = gotoh(extension, a[bounds[0] : i][::-1], b[bounds[2] : j][::-1])
        ahead = gotoh(extension, a[i + 8 : bounds[1]], b[j + 8 : bounds[3]])
        best = back.max() + pair_scores(extension, seed, seed).sum() + ahead.max()
        assert found.scores.tolist() == [best]


def test_two_anchors_are_joined_by_the_best_global_alignment(rng, extension):
    for _ in range(40):
        first, last = noise(rng, extension, (2, 60))
        between = relatives(rng, extension, rng.integers(70), 0.25)
        a, b = (np.hstack([first, part, last]) for part in between)
        found, _ = followed(extension, a, b, chained([[0, 0, 60], [len(a) - 60, len(b) - 60, 60]]))
        own = sum(pair_scores(extension, anchor, anchor).sum() for anchor in (first, last))
        best = own + gotoh(extension, *between)[-1, -1]
        if len(a) == len(b):  # a diagonal with few differences is taken as it lies
            assert pair_scores(extension, a, b).sum() <= found.scores[0] <= best
        else:
            assert found.scores.tolist() == [best]


@pytest.mark.parametrize("anchored", [False, True])
def test_one_seed_grows_through_many_fills_of_the_band(rng, extension, anchored):
    size, seed = 5 * extension.band().rows, noise(rng, extension, 30)
    worn = noise(rng, extension, size)
    copy = np.delete(worn, np.arange(100, size - 100, 100))  # which drifts far off the band
    a, b = (np.hstack([seed, part, seed, part, seed]) for part in (worn, copy))
    anchors = [[k * (size + 30), k * (len(copy) + 30), 30] for k in range(3)]
    found, _ = followed(extension, a, b, chained(anchors if anchored else anchors[1:2]))
    gaps = (len(a) - len(b)) * extension.scoring.gap_open
    assert (found.starts.tolist(), found.ends.tolist()) == ([[0, 0]], [[len(a), len(b)]])
    assert found.scores[0] >= pair_scores(extension, b, b).sum() - gaps


def test_an_end_stops_where_the_score_has_dropped(rng, extension):
    first, last = noise(rng, extension, (2, 200))
    unknown = np.full(100, extension.scoring.alphabet.known, first.dtype)
    for length, end in ((10, 410), (100, 200)):
        a, b = (
            np.hstack([first, part[:length], last]) for part in (unknown, np.ones_like(unknown))
        )
        assert followed(extension, a, b, chained([[50, 50, 10]]))[0].ends.tolist() == [[end, end]]


@pytest.mark.parametrize("flipped", [False, True])
def test_a_long_gap_lies_at_the_best_crossover(rng, extension, flipped):
    """The middle of the shorter sequence has a worn copy at each end of the longer one's."""
    for _ in range(10):
        (left, right), middle = noise(rng, extension, (2, 80)), noise(rng, extension, 120)
        one, two = np.where(rng.random((2, 120)) < 0.06, noise(rng, extension, (2, 120)), middle)
        short = np.hstack([left, middle, right])
        long = np.hstack([left, one, noise(rng, extension, 700), two, right])
        sides, step = (short, long), 1 - 2 * flipped
        anchors = [[0, 0, 20], [*[len(side) - 20 for side in sides][::step], 20]]
        found, owners = followed(extension, *sides[::step], chained(anchors))
        ahead, back = (
            pair_scores(extension, *(short, part)[::step]) for part in (long[:280], long[-280:])
        )
        assert owners.tolist() == [0, 0]
        assert found.scores.sum() >= max(ahead[:k].sum() + back[k:].sum() for k in range(281))
        assert found.ends[0, int(flipped)] == found.starts[1, int(flipped)]


def test_each_side_of_a_dear_gap_is_kept_if_it_scores_enough(rng):
    extension = Extension(SCORINGS["identity"][0], 100)
    first, last = noise(rng, extension, 200), noise(rng, extension, 20)
    a, b = (np.hstack([first, DNA.encode("N" * length), last]) for length in (0, 20))
    chains = chained([[0, 0, 10], [205, 225, 10]])
    assert followed(extension, a, b, chains)[0].scores.tolist() == [400, 40]
    assert followed(extension, a, b, chains, least=41)[0].scores.tolist() == [400]


def test_any_chain_gives_sound_alignments(rng, extension):
    for _ in range(100):
        a, b = relatives(rng, extension, 600, rng.choice([0.02, 0.2, 1]))
        steps = rng.integers(0, rng.choice([3, 30, 90]), (2, 5, 3))
        steps[:, 1:, :2] += steps[:, :-1, 2:]
        steps[..., :2] = steps[..., :2].cumsum(axis=1)
        inside = (steps[..., :2] + steps[..., 2:] <= [len(a), len(b)]).all(axis=2)
        chains = chained(*(rows[keep] for rows, keep in zip(steps, inside, strict=True)))
        found, _ = followed(extension, a, b, chains, least=10, copies=rng.choice([None, 1]))
        assert (found.scores >= 10).all()


@pytest.mark.parametrize("copies", [None, 1, 2, 5])
def test_the_best_chains_claim_a_place_first(rng, copies):
    extension = Extension(SCORINGS["identity"][0], 100)
    b = noise(rng, extension, 640)
    seeds = np.array([[0, 0, 20], [640, 0, 20], [1280, 0, 20], [940, 300, 20]])
    chains = Chains(seeds, np.arange(5), np.array([2, 4, 3, 1]))
    found, owners = followed(extension, np.tile(b, 3), b, chains, copies=copies)
    assert owners.tolist() == ([1, 2, 0][:copies] if copies else [1, 2, 0, 3])
    assert (found.pairs == 640).all()


def test_two_strands_share_their_places(rng):
    extension = Extension(SCORINGS["identity"][0], 100)
    unit = noise(rng, extension, 640)
    both = np.hstack([unit, DNA.reverse_complement(unit)])
    chains = chained([[0, 0, 20]], [[900, 900, 20]])
    bounds = np.array([[0, 640, 0, 640], [640, 1280, 640, 1280]])
    for two_strands, count in ((False, 2), (True, 1)):
        found, _ = follow_chains(
            both, both, chains, bounds, extension, copies=1, two_strands=two_strands
        )
        assert len(found) == count
