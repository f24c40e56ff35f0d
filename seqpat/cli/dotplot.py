from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job
    from seqpat.core import Regions

_TABLES = ("tsv", "paf", "bedpe")
_SETTINGS = (
    *("window", "stringency", "threshold", "matrix", "expect", "strand", "exact", "fast"),
    *("translate", "genetic_code", "order", "each", "min_length", "min_identity"),
)
_KINDS_OF_MASK = ("soft", "hard")
"""What `repeats tandem --mask` takes. The library says what is meant here."""
_LONGEST_TYPED, _LONGEST_STEM = 20, 50  # of an input, in the default name of its picture


@click.command("dotplot")
@click.argument("inputs", nargs=-1, metavar="A [B]")
@click.option("--text", is_flag=True, help="A and B are the sequences themselves, not files.")
@click.option("-w", "--window", type=int, metavar="W", help="Cells in a window, up to 10,000.")
@click.option("-s", "--stringency", type=int, metavar="S", help="Identical pairs that make a dot.")
@click.option("--threshold", type=float, metavar="T", help="The matrix score that makes a dot.")
@click.option("--matrix", metavar="M", help="A name such as BLOSUM62, or an NCBI-format file.")
@click.option(
    "--expect", default=10.0, show_default=True, help="Chance dots that a chosen cut-off allows."
)
@click.option(
    "--strand",
    type=click.Choice(["both", "forward", "reverse"]),
    default="both",
    help="Of B, for DNA.",
)
@click.option("--exact", is_flag=True, help="Draw every dot, however long it takes.")
@click.option("--fast", is_flag=True, help="Sample: dots may be missing, but none is false.")
@click.option(
    "--mask",
    multiple=True,
    is_flag=False,
    flag_value="lower",
    metavar="lower|FILE",
    help="Leave out lower-case letters, or the regions of a BED or GFF file.",
)
@click.option("--translate", is_flag=True, help="Compare DNA as protein, in six frames.")
@click.option("--genetic-code", default=1, metavar="N", help="NCBI's table for --translate.")
@click.option(
    "--order", is_flag=True, help="Sort, flip and rotate B's contigs along A; -o x.fa saves them."
)
@click.option(
    "--each", is_flag=True, help="A picture for each record of B, to -o x.pdf or -o folder/."
)
@click.option("--min-length", type=int, metavar="N", help="Leave out shorter matches.")
@click.option(
    "--min-identity",
    type=float,
    metavar="P",
    help="Leave out those below this share or percentage.",
)
@click.option(
    *("--track", "tracks"),
    multiple=True,
    metavar="FILE",
    help="Draw GFF3, GTF, BED, bedGraph or a seqpat table along the axes; may be repeated.",
)
@click.option("--features/--no-features", default=True, help="Draw a GenBank or EMBL input's own.")
@click.option(
    "--matches", metavar="FILE", help="Draw PAF, BLAST or seqpat pairs; A and B are optional."
)
@click.option("--dots/--no-dots", default=True, help="Draw the dots under --matches.")
@click.option("--triangle", is_flag=True, help="Draw half of a self plot, coloured by identity.")
@click.option("--x-label", metavar="TEXT", help="What to call A, along x.")
@click.option("--y-label", metavar="TEXT", help="What to call B, along y.")
@figure_options
@as_job(*_TABLES, "text", *PICTURES, "html", "fasta", to_terminal=False, spreads=True, folders=True)
def command(job: Job, inputs: tuple[str, ...], text: bool, **options: Any) -> None:
    """Draw where A and B, or A and itself, are alike.

    A window of W cells along a diagonal makes a dot if S of its pairs are identical, or if its
    matrix score reaches T. Whatever is left open is chosen, and DNA then gets gapped alignments
    where dots would mislead or take too long. Without -o, it draws a PNG.

    \b
    Examples:
      seqpat dotplot data/beta_globin.embl
      seqpat dotplot a.fa b.fa -w 100 -s 90 -o plot.html -o runs.paf
      seqpat dotplot genome.fa reads.fq --each -o reads.pdf
      seqpat dotplot --text ATTCGGCATTC ATTCGACATT -w 2 -s 1 --format text
    """
    from seqpat.compute import log
    from seqpat.dotmatrix import dotplot
    from seqpat.dotmatrix.sieve import Sieve
    from seqpat.io.matches import read_matches

    _check_usage(job, inputs, text, options)
    job.protect(*options["tracks"], options["matches"], options["matrix"], *options["mask"])
    if not job.targets:
        form = "pdf" if options["each"] else "png"
        job.add_output(f"{_default_name(inputs, text, options['matches'])}.{form}", [form])
        log.info("drawing %s", job.targets[0][1])

    given = read_matches(options["matches"]) if options["matches"] else None
    look = {key: options[key] for key in ("features", "dots", "x_label", "y_label")}
    look |= {"tracks": _read_tracks(options["tracks"]), "matches": given}
    if inputs:
        settings = {key: options[key] for key in _SETTINGS}
        settings |= {key: job.reading[key] for key in ("symbols", "alphabet") if text}
        masks = [_as_mask(word) for word in options["mask"]]
        sides = inputs if text else job.read_each(*inputs)
        result: Any = dotplot(*sides, **settings, mask=masks, seed=job.seed, threads=job.threads)
        if not text and len({(axis.source, axis.title) for axis in result.layouts}) == 1:
            look |= {key: path for key, path in _paths(job, inputs) if look[key] is None}
    else:
        assert given is not None
        look |= {key: options[key] for key in ("min_length", "min_identity")}
        result = Sieve().with_limits(look["min_length"], look["min_identity"]).sift(given)
    job.write(result)
    job.draw(result, **look, triangle=options["triangle"])
    for folder in (path for form, path in job.targets if form == "folder" and path):
        from seqpat import plot

        plot.save(plot.dotplot(result, **job.figure, **look, triangle=options["triangle"]), folder)
    if job.wants("html"):
        from seqpat.plot import page

        names = [*(inputs if text else map(_shareable, inputs))] or [""]
        replot = {"sources": (names[0], names[-1]), "flags": _flags(job, options, text)}
        job.put("html", [page(result, title=job.figure["title"], **look, **replot)])  # type: ignore[arg-type]


def _check_usage(job: Job, inputs: tuple[str, ...], text: bool, options: dict[str, Any]) -> None:
    from seqpat.errors import OptionError

    numbers = [word for word in inputs if re.fullmatch(r"\d" if text else r"\d+", word)]
    if options["order"] and numbers and (text or not Path(numbers[-1]).exists()):
        raise OptionError(
            f"--order sorts B's contigs here and takes no number; leave out {numbers[-1]}"
        )
    if len(inputs) > 2:
        raise OptionError("give one input or two; a file of several records gives all against all")
    if not inputs and (not options["matches"] or options["order"] or job.wants("text", "fasta")):
        hint = "; --mask took the word after it for its regions" * bool(options["mask"])
        raise OptionError(
            f"give a sequence file, as in: seqpat dotplot A.fa [B.fa] [OPTIONS]{hint}"
        )
    if job.wants("folder") and not options["each"]:
        raise OptionError("a folder is for the pictures of --each; add it, or name a file")
    if options["each"] and (options["matches"] or job.wants(*_TABLES, "text", "html")):
        raise OptionError("--each takes sequences, and draws to a PDF or a folder as in -o plots/")
    if not options["dots"] and not options["matches"]:
        raise OptionError("--no-dots leaves nothing to draw; add --matches")
    if options["triangle"] and len(set(inputs)) > 1:
        raise OptionError("--triangle is for a sequence against itself; give one input")


def _paths(job: Job, inputs: tuple[str, ...]) -> list[tuple[str, str]]:
    """Labels for two files that only their paths tell apart, as `v1/genome.fa` and its `v2`."""
    from seqpat.io.selectors import split_selector

    paths = [Path(split_selector(source)[0]).resolve() for source in inputs]
    if paths[0] == paths[-1]:
        return []
    shared = len(set(paths[0].parents) & set(paths[1].parents))
    names = ["/".join(path.parts[shared:]) for path in paths]
    if job.wants("html"):
        names = list(map(_shareable, inputs))
    return list(zip(("x_label", "y_label"), names, strict=True))


def _as_mask(word: str) -> Any:
    is_word = word == "lower" or (word.lower() in _KINDS_OF_MASK and not Path(word).exists())
    return word if is_word else Path(word)


def _read_tracks(paths: tuple[str, ...]) -> dict[str, Regions]:
    """Titled by their files' stems, unless two share one."""
    from seqpat.io.files import stem
    from seqpat.io.regions import read_regions

    titles = list(map(stem, paths))
    unique = len(set(titles)) == len(titles)
    return dict(
        zip(titles if unique else map(_shareable, paths), map(read_regions, paths), strict=True)
    )


def _default_name(inputs: tuple[str, ...], text: bool, matches: str) -> str:
    from seqpat.io.files import stem
    from seqpat.io.selectors import split_selector

    if not inputs:
        return stem(matches)
    names = []
    for source in inputs:
        path, selector = (source[:_LONGEST_TYPED], None) if text else split_selector(source)
        name = "_".join(filter(None, (str(path) if text else stem(path), selector)))
        names.append(re.sub(r"[^\w.-]+", "_", name).strip("._-")[:_LONGEST_STEM] or "sequence")
    return "_vs_".join(names if names[1:] else [*names, "self"])


def _shareable(source: str) -> str:
    """The file of an input, without the folders above this one: a page may be sent to anyone."""
    from seqpat.io.selectors import split_selector

    path = Path(os.path.abspath(split_selector(source)[0]))  # noqa: PTH100 (keeps links as typed)
    name = str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else path.name
    return f"./{name}" if name.startswith("-") and source != "-" else name


def _flags(job: Job, options: dict[str, Any], text: bool) -> list[str]:
    """Those besides the filter that a command needs to plot a part of this plot again."""
    plain = {"strand": "both", "translate": False, "genetic_code": 1, "order": False}
    plain |= {"min_length": None, "min_identity": None}
    given = {key: options[key] for key in plain if options[key] != plain[key]} | job.reading
    pairs = [*given.items(), ("text", text), ("seed", job.seed), ("no_dots", not options["dots"])]
    files = [("matrix", options["matrix"]), ("matches", options["matches"])]
    files += [("track", path) for path in options["tracks"]]
    files += [("mask", mask) for mask in options["mask"]]
    pairs += [(key, _shareable(path)) for key, path in files if path]
    return [
        word
        for key, value in pairs
        if value
        for word in (f"--{key.replace('_', '-')}", *([] if value is True else [str(value)]))
    ]
