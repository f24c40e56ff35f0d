"""From the training data and the options to the learners worth trying, the likeliest first."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from seqpat.classifiers.bayes import Gaussian, WordBayes, longest_word
from seqpat.classifiers.finders import choose_distance
from seqpat.classifiers.learner import Learner
from seqpat.classifiers.neighbours import Neighbours
from seqpat.classifiers.positions import PositionBayes, Sites, positions_matter
from seqpat.classifiers.records import Records, common_length
from seqpat.classifiers.settings import Settings, flag
from seqpat.classifiers.vectors import OnVectors
from seqpat.core import BITS, DNA, PROTEIN, Array, SequenceSet
from seqpat.errors import OptionError
from seqpat.io.features import Features

Plan: TypeAlias = tuple[type[Learner], Settings]

_LARGE_CLASS = 8  # records, on average: enough to model a class and not only to recall it
_LONG_RECORD = 1000
_SHORT_RECORD = 30
_LARGEST_SITE = 2000  # positions times symbols


def in_pieces(records: Records, classes: Array) -> bool:
    """Whether classes are a few long records each, which have to be cut to be held out."""
    few = len(records) < 3 * len(np.unique(classes))
    return few and isinstance(records, SequenceSet) and np.median(records.lengths) >= _LONG_RECORD


def _aligned(records: SequenceSet, classes: Array) -> bool:
    length = common_length(records)
    if not length or records.circular.any():
        return False
    if records.alphabet == BITS or length < _SHORT_RECORD:
        return True
    members = np.unique(classes, return_inverse=True)[1]
    small = (members.max() + 1) * length * records.alphabet.definite < 1 << 25
    return bool(small and positions_matter(records, members))


def settle(records: Records, classes: Array, settings: Settings) -> Settings:
    """Decide on `positions` and the distance, and refuse options that do not suit the records."""
    on_rows = isinstance(records, Features) or settings.pca
    for key in ("metric", "screen", *settings.comparing) if on_rows else ():
        if key in settings.comparing or getattr(settings, key) is not None:
            raise OptionError(f"{flag(key)} compares sequences, not a table or its --pca")
    if isinstance(records, Features):
        for key in ("word", "positions", "strand"):
            if getattr(settings, key):
                raise OptionError(f"{flag(key)} is for sequences, and this is a table")
        if settings.method in ("sites", "markov", "hmm"):
            raise OptionError(f"--method {settings.method} is for sequences, and this is a table")
        return settings
    if settings.weight:
        raise OptionError("--weight is for the columns of a table, and these are sequences")
    if settings.strand == "both" and not records.alphabet.complement:
        raise OptionError(f"{records.alphabet.name} has no reverse strand; leave out --strand")
    if settings.positions is None:
        settings = replace(settings, positions=not settings.word and _aligned(records, classes))
    return replace(settings, metric=choose_distance(records, settings))


def _of_method(records: Records, classes: Array, settings: Settings) -> list[Plan]:
    method = settings.method
    if settings.pca:
        return [(OnVectors, settings)]
    if method == "knn":
        return [(Neighbours, settings)]
    if isinstance(records, Features):
        return [(Gaussian if method in ("bayes", "gaussian") else OnVectors, settings)]
    symbols, alphabet = len(records.codes) / len(np.unique(classes)), records.alphabet
    if method == "sites":
        return [(Sites, settings)]
    if method == "bayes" and settings.positions:
        return [(PositionBayes, settings)]
    if method == "bayes":
        most = max(1, min(8, int(np.median(records.lengths)) // 4))
        words = [longest_word(alphabet, kinds, most) for kinds in (16 * symbols, symbols / 50)]
        tried = dict.fromkeys([settings.word] if settings.word else words)
        return [(WordBayes, replace(settings, word=word)) for word in tried]
    if method in ("markov", "hmm"):
        from seqpat.classifiers.models import Models

        orders = [longest_word(alphabet, symbols / n, 7) - 1 for n in (10, 200)]
        orders = [max(orders[0], 1), orders[1]] if method == "markov" else [0]
        tried = dict.fromkeys(orders if settings.order is None else [settings.order])
        return [(Models, replace(settings, order=order)) for order in tried]
    return [(OnVectors, settings)]


def plans(records: Records, classes: Array, settings: Settings) -> list[Plan]:
    """Rivals are listed only where there is enough data to tell which is better."""
    settled = settle(records, classes, settings)
    large = len(records) >= _LARGE_CLASS * (count := len(np.unique(classes)))
    methods: list[str] = [settings.method or "knn"]
    if settings.method is None and (isinstance(records, Features) or settings.pca):
        narrow = isinstance(records, SequenceSet) or len(records.columns) <= 200
        methods = ["gaussian", "bayes", "knn"][not narrow :] if large else methods
    elif settings.method is None and isinstance(records, SequenceSet):
        if large and settled.positions:
            size = common_length(records) * records.alphabet.definite
            sites = (
                records.alphabet in (DNA, PROTEIN)
                and size <= _LARGEST_SITE
                and count <= 50
                and common_length(records) >= 3
            )
            methods = ["sites" if sites else "bayes", "knn"]
        elif settled.metric == "words" and in_pieces(records, classes) and len(records) <= 200:
            methods = ["bayes", "knn"]
        elif large and not records.circular.any():
            methods = ["knn", "bayes"]
    found = [p for m in methods for p in _of_method(records, classes, replace(settled, method=m))]
    return found if large or len(methods) > 1 else found[:1]
