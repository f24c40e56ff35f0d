"""Fit a model of blurred bars to a scan line, and read the bits from it.

The line is taken as light + contrast * blur(bars + spread of ink), seen through a smooth warp and
a curved response. Gauss-Newton steps on these alternate with choosing the digits' patterns.
"""

from dataclasses import dataclass

import numpy as np

from seqpat.core import Array
from seqpat.encoders.upc.placement import KNOTS, Placement
from seqpat.encoders.upc.symbology import MODULES, PARITIES, PATTERNS, STARTS, spell

RATE, QUIET = 4, 3  # samples in a module; modules that are fitted beyond each guard
GRID = (np.arange(RATE * (MODULES + 2 * QUIET)) + 0.5) / RATE - QUIET

_REACH = QUIET * RATE  # of the blur, in samples
_WINDOWS = RATE * STARTS[:, None] + np.arange(7 * RATE + 2 * _REACH)
_LAGS = np.subtract.outer(*[np.arange(_WINDOWS.shape[1])] * 2)
_STEPS = 9  # of Gauss-Newton; a reading that has not stood still by then is given up
_BEAM = 64  # readings that are kept: enough that the best one's rivals are among them
_WORST_ERRORS = (0.8, 0.55, 0.42, 0.33, 0.3)
"""After each step. A fit that is worse is given up, which saves the time of the other steps."""
_SPAN = 2.5  # samples over which errors go together, and so count as one piece of evidence
_LEAST_NOISE = 0.015  # of the contrast, so that a perfect drawing does not give infinite odds
_HALO = 0.8  # modules by which the halo of a blur is wider than its core
_LEAST_STRETCH = 0.3  # of the warp, which is divided by
_MOST_STRAY = 3  # how many times its prior a parameter may reach

_PRIORS = {
    "warp": [50, 50, 2, 0.5, 0.08, 0.06, 0.04, 0.03, 0.03],
    "light": [5, 1, 0.3, 0.2, 0.1, 0.07, 0.05, 0.04, 0.03],
    "contrast": [0.4, 0.5, 0.3, 0.2, 0.1, 0.07, 0.05, 0.04, 0.03],
    "blur": [0.3, 0.15, 0.1, 0.1],
    "focus": [0.05, 0.03],
    "spread": [0.12, 0.04],
    "response": [0.3],
}
"""How far each parameter is expected to stray: in modules, or in shares of the contrast."""
_SCALES = np.concatenate(list(_PRIORS.values()))
_CUTS = np.cumsum([len(prior) for prior in _PRIORS.values()])[:-1]


@dataclass(frozen=True)
class BarFit:
    readings: Array
    """The likeliest choices of a row of `PATTERNS` for each digit, best first."""
    odds: Array
    """The log odds of the first reading against each."""
    error: float
    """The root mean square of what the model leaves, over that of what it explains."""
    strain: float
    """How unevenly the symbol would have to be lit, as a sum of squared deviations."""
    places: Array
    """Where each point of `GRID` lies on the scan line."""
    seen: Array
    modelled: Array
    """Ink at each point of `GRID`, from 0 to 1."""

    @property
    def flaw(self) -> float:
        """`error` for the worst digit alone. A scratch or a highlight shows here."""
        errors = (self.seen - self.modelled)[_WINDOWS[:, _REACH:-_REACH]]
        return float(np.sqrt((errors**2).mean(axis=1).max()) / self.modelled.std())

    @property
    def margin(self) -> float:
        """The log odds against any reading that the check digit might let through as well."""
        rivals = (self.readings != self.readings[0]).sum(axis=1) > 1
        return float(self.odds[rivals].min(initial=self.odds[-1]))


def _curves(modules: Array) -> Array:
    """A constant, a line, a parabola and a cubic, then ever shorter waves."""
    x = 2 * (modules + QUIET) / (MODULES + 2 * QUIET) - 1
    waves = np.cos(np.outer(np.arange(4, 9), np.pi * (x + 1) / 2))
    return np.vstack([np.polynomial.legendre.legvander(x, 3).T, waves])


def _ink(bits: Array) -> tuple[Array, Array]:
    """Bars along the last axis, and what a module's spread of ink would add to them."""
    bars = np.repeat(bits, RATE, axis=-1).astype(float)
    return bars, RATE / 2 * abs(np.gradient(bars, axis=-1))


def _sets() -> Array:
    """By digit and pattern, a bit for each parity and reading direction that allows it there."""
    forward = np.array([[s == "G" for s in parity + "RRRRRR"] for parity in PARITIES])
    allowed = np.vstack([forward, ~forward[:, ::-1]]).T[:, None] == (np.arange(20) >= 10)[:, None]
    return np.asarray(allowed @ (1 << np.arange(20)))


_CURVES, _AT_KNOTS, _SETS = _curves(GRID), _curves(KNOTS), _sets()
_FLANKED = np.pad(PATTERNS, ((0, 0), (QUIET, QUIET)), constant_values=(1, 0))
_BARS, _EDGES = _ink(np.array([_FLANKED, 1 - _FLANKED]))  # by half, pattern and sample


def _blurs(blur: float) -> Array:
    """A Gaussian, and how it changes as it grows, gains a halo, flattens and leans."""
    x = np.arange(-_REACH, _REACH + 1) / (RATE * blur)
    gaussian, halo = np.exp(-0.5 * x**2), np.exp(-0.5 * (x * blur / (blur + _HALO)) ** 2)
    gaussian, halo = gaussian / gaussian.sum(), halo / halo.sum()
    changes = np.array(
        [gaussian * x**2, halo, gaussian * (6 * x**2 - x**4) / 4, gaussian * (x**3 - 3 * x) / 2]
    )
    return np.vstack([gaussian, changes - changes.sum(axis=1, keepdims=True) * gaussian])


def _slope(signal: Array) -> Array:
    slope = np.zeros(len(signal))
    slope[1:-1] = (signal[2:] - signal[:-2]) * (RATE / 2)
    return slope


class _BarModel:
    """The parameters, which start from a placement, over a profile in which ink is positive."""

    def __init__(self, profile: Array, placement: Placement) -> None:
        self.profile, self.blur, self.choices = profile, placement.blur, placement.choices
        self.module = (placement.places[-1] - placement.places[0]) / (KNOTS[-1] - KNOTS[0])
        self.origin = placement.places.mean()
        self.theta = np.zeros(len(_SCALES))
        self.parts = dict(zip(_PRIORS, np.split(self.theta, _CUTS), strict=True))
        normal = _AT_KNOTS @ _AT_KNOTS.T + np.diag((self.blur / np.array(_PRIORS["warp"])) ** 2)
        knots = (placement.places - self.origin) / self.module
        self.parts["warp"][:] = np.linalg.solve(normal, _AT_KNOTS @ knots)
        values, model = self.values(), self.render()[0] - 0.5
        unit = values.std() / model.std()
        self.floor = np.linalg.lstsq(_CURVES[:3].T, values - unit * model)[0] @ _CURVES[:3]
        self.unit = max((values - self.floor).std() / model.std(), 1e-6)

    def places(self) -> Array:
        return np.asarray(self.origin + self.module * (self.parts["warp"] @ _CURVES))

    def values(self) -> Array:
        return np.asarray(np.interp(self.places(), np.arange(len(self.profile)), self.profile))

    def blurs(self) -> tuple[Array, Array]:
        growth, *shape = self.parts["blur"]
        blurs = _blurs(self.blur * np.exp(growth))
        return blurs[0] + shape @ blurs[2:], blurs[1:]

    def render(self) -> tuple[Array, Array, Array]:
        """The ink that the model expects; its derivatives by position, and by the optics."""
        _, _, _, _, focus, spread, response = self.parts.values()
        bars, edges = _ink(np.pad(spell(self.choices), QUIET))
        ink, (gaussian, changes) = bars + edges * (spread @ _CURVES[:2]), self.blurs()
        model = np.convolve(ink, gaussian, "same")
        slope = _slope(model)
        focusing = _slope(slope) * _CURVES[1:3]
        model += focus @ focusing
        grey = model.clip(0, 1)
        steepness, curve = 1 + response * (1 - 2 * grey), grey * (1 - grey)
        blurring = [np.convolve(ink, change, "same") for change in changes]
        spreading = np.convolve(edges, gaussian, "same") * _CURVES[:2]
        optics = steepness * np.vstack([*blurring, focusing, spreading])
        return model + response * curve, steepness * slope, np.vstack([optics, curve])

    def alternatives(self) -> Array:
        """By digit and pattern, how the model around that digit would change with that pattern."""
        blurring = np.pad(self.blurs()[0], len(_LAGS))[_LAGS + _REACH + len(_LAGS)]
        shapes = np.repeat((_BARS + _EDGES * self.parts["spread"][0]) @ blurring, 6, axis=0)
        return np.asarray(shapes - shapes[np.arange(12), self.choices][:, None])

    def step(self) -> BarFit:
        """Improve the parameters, and then the choice of patterns."""
        model, slope, optics = self.render()
        gain = np.exp(self.parts["contrast"] @ _CURVES)
        seen = ((self.values() - self.floor) / self.unit - self.parts["light"] @ _CURVES) / gain
        seen, places = seen + 0.5, self.places()
        warping = -slope / np.maximum(_slope(places) / self.module, _LEAST_STRETCH)
        columns = np.vstack([warping * _CURVES, _CURVES / gain, (model - 0.5) * _CURVES, optics])
        pull = _variance(seen - model) / _SCALES**2
        # Taken whole, this product is just large enough for BLAS to wake threads, at a loss.
        normal = np.vstack([rows @ columns.T for rows in np.array_split(columns, 3)])
        inverse = np.linalg.inv(normal + np.diag(pull))
        move = inverse @ (columns @ (seen - model) - pull * self.theta)
        move = (self.theta + move).clip(-_MOST_STRAY * _SCALES, _MOST_STRAY * _SCALES) - self.theta
        self.theta += move
        modelled = model + move @ columns
        readings, costs = _readings(self.alternatives(), seen - modelled, columns, inverse)
        self.choices = readings[0]
        odds = (costs - costs.min()) / (2 * _variance(seen - modelled))
        error = float((seen - modelled).std() / model.std())
        strain = sum(((self.parts[k] / _PRIORS[k])[2:] ** 2).sum() for k in ("light", "contrast"))
        return BarFit(readings, odds, error, strain, places, seen, modelled)


def _variance(errors: Array) -> float:
    return float(_SPAN * (errors @ errors / len(errors) + _LEAST_NOISE**2))


def _readings(changes: Array, errors: Array, columns: Array, inverse: Array) -> tuple[Array, Array]:
    """The best choices of patterns, and the squared error that each would add.

    `changes[digit, pattern]` is what that pattern would do to the model around that digit. The
    error is as if the parameters were fitted again, which makes every digit depend on every
    other; so a beam search goes through them.
    """
    absorbed = changes @ columns.T[_WINDOWS]
    weighed = absorbed @ inverse
    alone = (changes * (changes - 2 * errors[_WINDOWS][:, None])).sum(axis=-1)
    alone -= (absorbed * weighed).sum(axis=-1)
    shared = changes[:-1, :, -2 * _REACH :] @ changes[1:, :, : 2 * _REACH].swapaxes(1, 2)
    shared[5] = 0  # the middle guard keeps these two apart
    readings, totals = np.zeros((1, 12), int), np.zeros(1)
    moves, alive = np.zeros((1, len(columns))), np.array([-1])
    for k in range(12):
        costs = totals[:, None] + alone[k] - 2 * moves @ absorbed[k].T
        if k:
            costs += 2 * shared[k - 1, readings[:, k - 1]]
        costs[alive[:, None] & _SETS[k] == 0] = np.inf
        best = costs.argpartition(min(_BEAM, costs.size - 1), axis=None)[:_BEAM]
        old, new = np.divmod(best, len(PATTERNS))
        readings, totals = readings[old], costs[old, new]
        moves, alive, readings[:, k] = moves[old] + weighed[k, new], alive[old] & _SETS[k, new], new
    order = totals.argsort()
    return readings[order], totals[order]


def fit_bars(profile: Array, placement: Placement) -> BarFit | None:
    """Refine a placement until its reading stands still. None if it never does, or fits badly."""
    model, still = _BarModel(profile, placement), 0
    for step in range(_STEPS):
        choices, fit = model.choices, model.step()
        still = still + 1 if (choices == model.choices).all() else 0
        if not fit.error < _WORST_ERRORS[min(step, len(_WORST_ERRORS) - 1)]:
            break
        if still >= 2 and step >= 2:
            return fit
    return None
