"""`hmm build` and `hmm show`: a profile's logo, over its chances of deletes and inserts."""

import math
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from seqpat.core.previews import shorten
from seqpat.errors import LimitError, OptionError
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.estimation import information
from seqpat.hmm.profiles.profile import MI, Profile
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.rows.logo import Bars, Logo, draw_lines
from seqpat.plot.rows.sheet import Page
from seqpat.plot.style import RED, SKY

_MOST_STACKS, _LONGEST_TITLE = 2000, 80


@draws(Profile, Profiles)
def profile(
    result: Profile | Profiles,
    ax: Axes | None = None,
    *,
    columns: tuple[int, int] | None = None,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """A stack is as high as its state's information, and holds the symbols that score above zero.

    Under it are the chance that a member has that column, and that it inserts after it. `columns`
    is a start and an end.
    """
    if isinstance(result, Profiles):
        if len(result) != 1:
            cure = f"pick it by name, as FILE:{result[0].name}" if len(result) else ""
            raise OptionError(f"a logo is of one profile, and there are {len(result):,}", cure)
        result = result[0]
    start, end = columns or (0, len(result))
    if not 0 <= start < min(end, len(result)):
        raise OptionError(f"`columns` lies outside the profile's {len(result):,}")
    shown = np.arange(start, min(end, len(result)))
    if len(shown) > _MOST_STACKS:
        raise LimitError(f"a logo has up to {_MOST_STACKS:,} columns", "pick some `columns`")
    emissions, alphabet = result.emissions[shown], result.alphabet
    heights = information(emissions, result.background)
    favoured = emissions * (emissions > result.background)
    bits = favoured * (heights / favoured.sum(axis=1).clip(1e-9))[:, None]
    tracks = (
        Bars("occupancy", result.occupancy[shown], SKY, (-0.42, 0.42)),
        Bars("insert", result.transitions[shown + 1, MI], RED, (0.3, 0.7)),
    )
    most = max(math.ceil(heights.max()), 1)
    logo = Logo(bits, alphabet.symbols[: alphabet.definite], alphabet, shown, most, tracks)
    canvas = Canvas(ax, title, size, dpi)
    name, about = result.name, result.description
    whole = about if name in about.split() else f"{name}: {about}" if about else name
    heading = canvas.heading(shorten(whole, _LONGEST_TITLE))
    return draw_lines(Page(replace(canvas, title=heading)), logo, "")
