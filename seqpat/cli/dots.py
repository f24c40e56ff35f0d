"""What `dotplot` and `view` share: their options, and what a page is told of the command line."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import stack

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.core import Matches, Regions, SequenceSet
    from seqpat.plot.web.about import Origin

_SETTINGS = (
    *("window", "stringency", "threshold", "matrix", "expect", "strand", "translate"),
    *("genetic_code", "order", "view", "min_length", "min_identity"),
)
_KINDS_OF_MASK = ("soft", "hard")
"""What `repeats tandem --mask` takes. The library says what is meant here."""

dot_options = stack(
    click.option("--text", is_flag=True, help="A and B are the sequences themselves, not files."),
    click.option("-w", "--window", type=int, metavar="W", help="Cells in a window, up to 10,000."),
    click.option(
        "-s", "--stringency", type=int, metavar="S", help="Identical pairs that make a dot."
    ),
    click.option("--threshold", type=float, metavar="T", help="The matrix score that makes a dot."),
    click.option("--matrix", metavar="M", help="A name such as BLOSUM62, or an NCBI-format file."),
    click.option(
        "--expect",
        default=10.0,
        show_default=True,
        help="Chance dots that a chosen cut-off allows.",
    ),
    click.option(
        "--strand",
        type=click.Choice(["both", "forward", "reverse"]),
        default="both",
        help="Of B, for DNA.",
    ),
    click.option(
        "--mask",
        multiple=True,
        is_flag=False,
        flag_value="lower",
        metavar="lower|FILE",
        help="Leave out lower-case letters, or the regions of a BED or GFF file.",
    ),
    click.option("--translate", is_flag=True, help="Compare DNA as protein, in six frames."),
    click.option("--genetic-code", default=1, metavar="N", help="NCBI's table for --translate."),
    click.option("--order", is_flag=True, help="Sort, flip and rotate B's contigs along A."),
    click.option("--min-length", type=int, metavar="N", help="Leave out shorter matches."),
    click.option(
        "--min-identity",
        type=float,
        metavar="P",
        help="Leave out those below this share or percentage.",
    ),
    click.option(
        *("--track", "tracks"),
        multiple=True,
        metavar="FILE",
        help="Draw GFF3, GTF, BED, bedGraph or a seqpat table along the axes; may be repeated.",
    ),
    click.option(
        "--features/--no-features", default=True, help="Draw a GenBank or EMBL input's own."
    ),
    click.option(
        "--matches", metavar="FILE", help="Draw PAF, BLAST or seqpat pairs; A and B are optional."
    ),
    click.option(
        "--triangle", is_flag=True, help="Draw half of a self plot, coloured by identity."
    ),
    click.option("--x-label", metavar="TEXT", help="What to call A, along x."),
    click.option("--y-label", metavar="TEXT", help="What to call B, along y."),
    click.option(
        "--view", metavar="TEXT", help="A part, as the page's address has it: x=101-500,y=1-400."
    ),
)


def look_of(job: Job, options: dict[str, Any]) -> dict[str, Any]:
    """The keywords of a figure, with their files read."""
    from seqpat.io.matches import read_matches

    job.protect(*options["tracks"], options["matches"], options["matrix"], *options["mask"])
    look = {key: options[key] for key in ("features", "triangle", "x_label", "y_label")}
    given = read_matches(options["matches"]) if options["matches"] else None
    return look | {"tracks": _read_tracks(options["tracks"]), "matches": given}


def inputs_of(
    job: Job, inputs: tuple[str, ...], options: dict[str, Any], look: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """The inputs and the keywords of a dot plot. Inputs that look alike get labels in `look`."""
    settings = {key: options[key] for key in _SETTINGS} | {"seed": job.seed, "threads": job.threads}
    settings["mask"] = [_as_mask(word) for word in options["mask"]]
    if options["text"]:
        return [*inputs], settings | {key: job.reading[key] for key in ("symbols", "alphabet")}
    if inputs[2:]:
        return [job.read_together(*inputs)], settings
    sides = job.read_each(*inputs)
    if len(set(map(_looks, sides))) == 1:
        look |= {key: path for key, path in _paths(job, inputs) if look[key] is None}
    return sides, settings


def _looks(sequences: SequenceSet) -> tuple[str, str]:
    return sequences.source, sequences.names[0] if len(sequences) == 1 else ""


def _paths(job: Job, inputs: tuple[str, ...]) -> list[tuple[str, str]]:
    """Labels for two files that only their paths tell apart, as `v1/genome.fa` and its `v2`."""
    from seqpat.io.selectors import split_selector

    paths = [Path(split_selector(source)[0]).resolve() for source in inputs]
    if paths[0] == paths[-1]:
        return []
    shared = len(set(paths[0].parents) & set(paths[1].parents))
    names = ["/".join(path.parts[shared:]) for path in paths]
    if job.wants("html"):
        names = list(map(shareable, inputs))
    return list(zip(("x_label", "y_label"), names, strict=True))


def _as_mask(word: str) -> Any:
    is_word = word == "lower" or (word.lower() in _KINDS_OF_MASK and not Path(word).exists())
    return word if is_word else Path(word)


def _read_tracks(paths: tuple[str, ...]) -> dict[str, Regions | Matches]:
    """Titled by their files' stems, unless two share one."""
    from seqpat.io.files import stem
    from seqpat.io.tracks import read_track

    titles = list(map(stem, paths))
    unique = len(set(titles)) == len(titles)
    return dict(
        zip(titles if unique else map(shareable, paths), map(read_track, paths), strict=True)
    )


def shareable(source: str) -> str:
    """The file of an input, without the folders above this one: a page may be sent to anyone."""
    from seqpat.io.selectors import split_selector

    path = Path(os.path.abspath(split_selector(source)[0]))  # noqa: PTH100 (keeps links as typed)
    name = str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else path.name
    return f"./{name}" if name.startswith("-") and source != "-" else name


def origin_of(
    job: Job, inputs: tuple[str, ...], options: dict[str, Any], *, shared: bool
) -> Origin:
    """A page that is `shared` names no folder above this one. Otherwise paths stay as typed."""
    from seqpat.io.files import split_sheet
    from seqpat.io.selectors import split_selector
    from seqpat.plot.web.about import Origin

    files: list[str] = []
    pipes: dict[str, str] = {}

    def named(source: str) -> str:
        """A pipe cannot be read again, so it gets the name of a file to save it as."""
        path, selector = split_selector(source)
        name, file = os.fspath(path), split_sheet(path)[0]
        if name != "-" and not os.path.exists(file):  # noqa: PTH110 (never raises)
            return source  # a matrix, or a kind of mask
        if name in ("-", "/dev/stdin") or Path(file).is_fifo():
            name = pipes.setdefault(name, f"input{len(pipes) + 1}.txt" if pipes else "input.txt")
        else:
            files.append(name := shareable(name) if shared else name)
        return name + f":{selector}" * (selector is not None)

    given = job.reading | {key: options.get(key) for key in ("text", "x_label", "y_label")}
    given |= {"title": job.figure["title"], "no_features": not options.get("features", True)}
    given |= {"no_dots": not options.get("dots", True)}
    sources = list(inputs if options.get("text") else map(named, inputs))
    given |= _named_files(options, named)
    where = f"in {Path.cwd()}"
    if shared:
        where = f"in the folder that holds {', '.join(dict.fromkeys(files))}"
    saving = f"Save what was piped in as {' and '.join(pipes.values())}. " * bool(pipes)
    return Origin(sources, saving + f"Run it {where}." * bool(files), given)


def _named_files(options: dict[str, Any], named: Callable[[str], str]) -> dict[str, Any]:
    found: dict[str, Any] = {k: named(options[k]) for k in ("matrix", "matches") if options.get(k)}
    lists = {"track": options.get("tracks", ()), "mask": options.get("mask", ())}
    return found | {key: list(map(named, paths)) for key, paths in lists.items()}
