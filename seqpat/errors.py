"""What seqpat raises when it cannot go on. Each message says what is wrong, where, and the cure.

Errors and notices name an option as Python does, in backticks: `min_length`, `strand='forward'`,
`exact=True`. The command line shows each as its flag.
"""

from typing import Any


class SeqpatError(ValueError):
    """The base of every error that the user's input or options can cause.

    The message is made from the fields, so a caller that knows more can set one and raise again.

    >>> print(DataError("it has no label", "fill it in", file="a.csv", line=12))
    a.csv, line 12: it has no label; fill it in
    """

    def __init__(
        self,
        problem: str,
        cure: str = "",
        *,
        file: str | None = None,
        line: int | None = None,
        record: str | int | None = None,
        position: int | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.cure = cure
        self.file = file
        self.line = line
        """Counted from 1, as in an editor."""
        self.record = record
        """Its name, or else its number, counted from 1."""
        self.position = position
        """Counted from 0, as in Python; the message counts from 1."""

    @property
    def place(self) -> str:
        """Where the problem is, as far as that is known."""
        parts = [self.file] if self.file else []
        if self.line is not None:
            parts.append(f"line {self.line}")
        if self.record is not None:
            shown = repr(self.record) if isinstance(self.record, str) else f"{self.record:,}"
            parts.append(f"record {shown}")
        if self.position is not None:
            parts.append(f"position {self.position + 1:,}")
        return ", ".join(parts)

    def __str__(self) -> str:
        message = f"{self.problem}; {self.cure}" if self.cure else self.problem
        return f"{self.place}: {message}" if self.place else message

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """By its fields, whatever arguments a subclass takes."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class DataError(SeqpatError):
    """The input is malformed, or does not suit the job."""


class OptionError(SeqpatError):
    """An option is out of range, or contradicts another."""


class LimitError(SeqpatError):
    """The job is past a stated limit, or would not fit in memory."""


class ClusterError(SeqpatError):
    """The Dask cluster cannot be reached, or cannot run the job."""
