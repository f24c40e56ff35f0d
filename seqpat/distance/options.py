"""How records are to be compared."""

from collections.abc import Mapping
from dataclasses import dataclass

from seqpat.alignment import ScoringOptions
from seqpat.core.options import at_least, one_of


@dataclass(frozen=True)
class MetricOptions(ScoringOptions):
    """The keywords of `distances`, which docs/distance.md explains. None is an option not given."""

    metric: str | None = None
    circular: bool | None = None
    normalize: bool | None = None
    shifts: int | None = None
    shift_step: int | None = None
    min_overlap: int | None = None
    word: int | None = None
    word_sample: int | None = None
    weight: Mapping[str, float] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of(("forward", "both"), strand=self.strand)
        at_least(0, shifts=self.shifts)
        at_least(1, shift_step=self.shift_step, min_overlap=self.min_overlap)
        at_least(1, word=self.word, word_sample=self.word_sample)


DEFAULTS = MetricOptions()
