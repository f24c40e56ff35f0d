"""The options of a classifier, checked once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from seqpat.core import Array
from seqpat.distance import MetricOptions
from seqpat.errors import OptionError

_ON_FEATURES = ("knn", "bayes", "gaussian", "perceptron", "network", "tree", "svm")
METHODS = (*_ON_FEATURES, "sites", "markov", "hmm")

_LEAST = {"k": 1, "screen": 0, "word": 1, "order": 0, "states": 1, "hidden": 1, "pca": 1}
_TAKERS = {
    "k": ("knn",),
    "metric": ("knn",),
    "screen": ("knn",),
    "order": ("markov", "hmm"),
    "states": ("hmm",),
    "hidden": ("network",),
    **dict.fromkeys(("word", "positions", "pca"), _ON_FEATURES),
}


def flag(option: str) -> str:
    return f"`{option}`"


@dataclass(frozen=True)
class Settings:
    """None leaves a choice to the training data. docs/classify.md explains each option."""

    method: str | None = None
    k: int | None = None
    metric: str | None = None
    screen: int | None = None
    word: int | None = None
    positions: bool | None = None
    order: int | None = None
    states: int | None = None
    hidden: int | None = None
    pca: int | None = None
    scale: bool = True
    weight: Mapping[str, float] | None = None
    strand: str | None = None
    seed: int = 0
    threads: int | None = None
    comparing: MetricOptions = field(default_factory=MetricOptions)
    """The options of the metric, other than those above."""
    compared: Array | None = None
    """Distances computed beforehand, for records that are named by their row in it."""

    @classmethod
    def of(cls, method: str | None = None, **options: Any) -> "Settings":
        """An option that only one method has implies that method."""
        given = {key: value for key, value in options.items() if value is not None}
        own = {key.name: given.pop(key.name) for key in fields(cls) if key.name in given}
        comparing = MetricOptions(**given)
        if method not in (None, *METHODS):
            raise OptionError(f"`method` is one of {', '.join(METHODS)}, not {method!r}")
        if own.get("strand") not in (None, "forward", "both"):
            raise OptionError(f"`strand` is forward or both, not {own['strand']!r}")
        for key, least in _LEAST.items():
            if own.get(key, least) < least:
                raise OptionError(f"{flag(key)} is at least {least}, not {own[key]}")
        if own.get("positions") and "word" in own:
            raise OptionError("`positions` and `word` are two kinds of features; give one")
        stated = [key for key, value in (own | given).items() if key != "positions" or value]
        limited = {key: takers(key) for key in stated if takers(key) != METHODS}
        if method is None and limited:
            narrowest = min(limited.values(), key=len)
            method = narrowest[0] if len(narrowest) <= 2 else None
        for key, methods in limited.items():
            if method and method not in methods:
                raise OptionError(f"{flag(key)} goes with `method` {' or '.join(methods)}")
        return cls(method, **own, comparing=comparing)


def takers(option: str) -> tuple[str, ...]:
    """The methods that have an option. Any unknown one is the metric's."""
    return _TAKERS.get(option, METHODS if option in Settings.__annotations__ else ("knn",))
