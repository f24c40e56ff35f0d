"""Checks that options of every call share. Each takes the option as a keyword, to name it."""

from collections.abc import Iterable

from seqpat.errors import OptionError


def at_least(least: float, **options: float | None) -> None:
    for key, value in options.items():
        if value is not None and not value >= least:
            raise OptionError(f"`{key}` is at least {least:g}, not {value:g}")


def one_of(choices: Iterable[object], **options: object) -> None:
    allowed = list(choices)
    for key, value in options.items():
        if value is not None and value not in allowed:
            raise OptionError(f"`{key}` is one of {', '.join(map(str, allowed))}, not {value!r}")


def as_share(**option: float) -> float:
    """A share of a whole, such as an identity, from 0 to 1. Above 1 it is a percentage.

    >>> as_share(identity=97), as_share(identity=0.97)
    (0.97, 0.97)
    """
    ((key, value),) = option.items()
    if not 0 <= value <= 100:
        raise OptionError(f"`{key}` is a share from 0 to 1, or a percentage; not {value:g}")
    return value / 100 if value > 1 else value


def require_probability(**options: float | None) -> None:
    """A p-value, a significance or an error rate is never taken for a percentage."""
    for key, value in options.items():
        if value is not None and not 0 < value <= 1:
            raise OptionError(f"`{key}` is a probability above 0 and at most 1, not {value:g}")


def refuse(reason: str, **options: object) -> None:
    """An error if any of these options is set: one that did nothing would mislead."""
    if given := [key for key, value in options.items() if value is not None and value is not False]:
        raise OptionError(f"`{given[0]}` {reason}")
