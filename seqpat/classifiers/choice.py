"""From the training data and the options to the learners worth trying, the likeliest first."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from seqpat.classifiers.bayes import Gaussian, WordBayes
from seqpat.classifiers.finders import choose_distance
from seqpat.classifiers.learner import Learner
from seqpat.classifiers.neighbours import Neighbours
from seqpat.classifiers.positions import PositionBayes, Sites, positions_matter
from seqpat.classifiers.records import Records, common_length
from seqpat.classifiers.settings import Settings, flag
from seqpat.classifiers.vectors import OnVectors
from seqpat.core import BITS, DNA, PROTEIN, Array, Features, SequenceSet
from seqpat.errors import DataError, OptionError
from seqpat.kmers import longest_kmer

Plan: TypeAlias = tuple[type[Learner], Settings]

_LARGE_CLASS = 8  # records, on average: enough to model a class and not only to recall it
_LONG_RECORD = 1000
_SHORT_RECORD = 30
_MOST_MODELS = 100
_SMALL_ALPHABET = 64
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
    for key in ("metric", "screen", *settings.comparing.given) if on_rows else ():
        if key in settings.comparing.given or getattr(settings, key) is not None:
            raise OptionError(f"{flag(key)} compares sequences, not a table or its `pca`")
    if isinstance(records, Features):
        for key in ("word", "positions", "strand"):
            if getattr(settings, key):
                raise OptionError(f"{flag(key)} is for sequences, and this is a table")
        if settings.method in ("sites", "markov", "hmm"):
            raise OptionError(f"`method` {settings.method} is for sequences, and this is a table")
        return settings
    if not records.definite_lengths.any():
        raise DataError("there is nothing to learn from: the training records hold no known symbol")
    if settings.weight:
        raise OptionError("`weight` is for the columns of a table, and these are sequences")
    if settings.strand == "both" and not records.alphabet.complement:
        raise OptionError(f"{records.alphabet.name} has no reverse strand; leave out `strand`")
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
        words = [longest_kmer(alphabet, kinds, most) for kinds in (16 * symbols, symbols / 50)]
        tried = dict.fromkeys([settings.word] if settings.word else words)
        return [(WordBayes, replace(settings, word=word)) for word in tried]
    if method in ("markov", "hmm"):
        from seqpat.classifiers.models import Models

        orders = [longest_kmer(alphabet, symbols / n, 7) - 1 for n in (10, 200)]
        least = int(alphabet.definite <= _SMALL_ALPHABET)
        orders = [max(orders[0], least), orders[1]] if method == "markov" else [0]
        tried = dict.fromkeys(orders if settings.order is None else [settings.order])
        return [(Models, replace(settings, order=order)) for order in tried]
    return [(OnVectors, settings)]


def _likely_methods(records: Records, classes: Array, settings: Settings) -> list[str]:
    count = len(np.unique(classes))
    large = len(records) >= _LARGE_CLASS * count
    if isinstance(records, Features) or settings.pca:
        wide = isinstance(records, Features) and not settings.pca and len(records.columns) > 200
        return ["gaussian", "bayes", "knn"][wide:] if large else ["knn"]
    if large and settings.positions:
        length, alphabet = common_length(records), records.alphabet
        fits = length >= 3 and length * alphabet.definite <= _LARGEST_SITE and count <= _MOST_MODELS
        return ["sites" if fits and alphabet in (DNA, PROTEIN) else "bayes", "knn"]
    if count > _MOST_MODELS or (records.circular.any() and records.alphabet != DNA):
        return ["knn"]
    if large:
        return ["knn", "bayes"]
    return (
        ["bayes", "knn"] if settings.metric == "words" and in_pieces(records, classes) else ["knn"]
    )


def plans(records: Records, classes: Array, settings: Settings) -> list[Plan]:
    """Rivals are listed only where there is enough data to tell which is better."""
    settled = settle(records, classes, settings)
    methods = [settings.method] if settings.method else _likely_methods(records, classes, settled)
    found = [p for m in methods for p in _of_method(records, classes, replace(settled, method=m))]
    large = len(records) >= _LARGE_CLASS * len(np.unique(classes))
    return found if large or len(methods) > 1 else found[:1]
