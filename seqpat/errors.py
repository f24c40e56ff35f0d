"""What seqpat raises when it cannot go on. Each message says what is wrong, where, and the cure.

Errors and notices name an option as Python does, in backticks: `min_length`, `strand='forward'`,
`exact=True`. The command line shows each as its flag.
"""


class SeqpatError(ValueError):
    """The base of every error that the user's input or options can cause."""


class DataError(SeqpatError):
    """The input is malformed, or does not suit the job."""


class OptionError(SeqpatError):
    """An option is out of range, or contradicts another."""


class LimitError(SeqpatError):
    """The job is past a stated limit, or would not fit in memory."""


class ClusterError(SeqpatError):
    """The Dask cluster cannot be reached, or cannot run the job."""
