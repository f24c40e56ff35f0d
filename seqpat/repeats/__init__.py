"""What repeats in a sequence: tandem arrays, pairs of distant copies, and exact phrases."""

from seqpat.repeats.tandem import tandem_repeats

__all__ = ["tandem_repeats"]
