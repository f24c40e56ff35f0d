"""Dot plots and pattern matching for DNA, protein and any other stream of symbols.

Every name is imported on first use, so that `import seqpat` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from seqpat import plot as plot
    from seqpat.core import *  # noqa: F403
    from seqpat.dotmatrix import *  # noqa: F403
    from seqpat.errors import *  # noqa: F403
    from seqpat.io import *  # noqa: F403

_NAMES = {
    "core": (
        "Alphabet Sequence SequenceSet Scoring Regions Matches Table sequence sequences "
        "DNA PROTEIN BITS CHAIN4 CHAIN8"
    ),
    "errors": "SeqpatError DataError OptionError LimitError ClusterError",
    "io": "read read_regions read_matches write",
    "io.features": "Features read_features",
    "io.labels": "read_labels",
    "io.motifs": "Motif",
    "io.patterns": "read_patterns",
    "dotmatrix": "dotplot DotPlot",
    "alignment": "align align_all align_score search Alignment Alignments",
    "distance": "distances nearest close_pairs",
    "patterns": "find",
    "repeats": "tandem_repeats repeat_pairs repeated_phrases",
    "hmm": "HMM",
    "mining": "features cluster outliers deviations segment discover associate",
    "classifiers": "classify regress cross_validate evaluate_matcher",
    "evaluation": "",
    "encoders": "",
    "plot": "",
}
_HOMES = {name: package for package, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name in _NAMES:
            return import_module(f"seqpat.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'seqpat' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"seqpat.{_HOMES[name]}"), name)
        return value

    def __dir__():
        return [*_HOMES, *_NAMES]
