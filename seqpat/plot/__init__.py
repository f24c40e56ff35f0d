"""Results as matplotlib figures. Plot functions take and return axes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seqpat.plot.dots import dotplot as dotplot
    from seqpat.plot.style import save as save
    from seqpat.plot.web import page as page

_HOMES = {
    "dotplot": "dots",
    "page": "web",
    "save": "style",
    "alignment": "paths",
    "heatmap": "heat",
    "hmm": "models",
    "decoding": "states",
    "repeats": "repeat_map",
    "features": "components",
    "clusters": "groups",
    "outliers": "strangers",
    "deviations": "stretches",
    "segmentation": "stretches",
    "finding": "findings",
    "sheet": "findings",
    "logo": "logos",
    **dict.fromkeys(("validation", "accuracies", "confusion"), "evaluation"),
    **dict.fromkeys(
        ("matching", "distributions", "error_rates", "roc", "cumulative_match"), "matchers"
    ),
    "associations": "links",
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'seqpat.plot' has no attribute {name!r}")
        return getattr(import_module(f"seqpat.plot.{_HOMES[name]}"), name)
