from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.dots import dot_options, inputs_of, look_of, origin_of
from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job

_TABLES = ("tsv", "paf", "bedpe")
_LONGEST_TYPED, _LONGEST_STEM = 20, 50  # of an input, in the default name of its picture


@click.command("dotplot")
@click.argument("inputs", nargs=-1, metavar="A [B]...")
@dot_options
@click.option("--exact", is_flag=True, help="Draw every dot, however long it takes.")
@click.option("--fast", is_flag=True, help="Sample: dots may be missing, but none is false.")
@click.option(
    "--each", is_flag=True, help="A picture for each record of B, to -o x.pdf or -o folder/."
)
@click.option("--dots/--no-dots", default=True, help="Draw the dots under --matches.")
@figure_options
@as_job(*_TABLES, "text", *PICTURES, "html", "fasta", to_terminal=False, spreads=True, folders=True)
def command(job: Job, inputs: tuple[str, ...], **options: Any) -> None:
    """Draw where A and B, or A and itself, are alike.

    A window of W cells along a diagonal makes a dot if S of its pairs are identical, or if its
    matrix score reaches T. Whatever is left open is chosen, and DNA then gets gapped alignments
    where dots would mislead or take too long. Without -o, it draws a PNG.

    A or B may be a folder, and three inputs or more are compared all against all. In code and
    prose, the lines are copied passages.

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

    _check_usage(job, inputs, options["text"], options)
    if not job.targets:
        form = "pdf" if options["each"] else "png"
        job.add_output(
            f"{_default_name(inputs, options['text'], options['matches'])}.{form}", [form]
        )
        log.info("drawing %s", job.targets[0][1])

    look = look_of(job, options) | {"dots": options["dots"]}
    if inputs:
        sides, settings = inputs_of(job, inputs, options, look)
        settings |= {key: options[key] for key in ("exact", "fast", "each")}
        result: Any = dotplot(*sides, **settings)
    else:
        look |= {key: options[key] for key in ("min_length", "min_identity")}
        result = Sieve().with_limits(look["min_length"], look["min_identity"]).sift(look["matches"])
    job.write(result)
    job.draw(result, **look, view=None if inputs else options["view"])
    for folder in (path for form, path in job.targets if form == "folder" and path):
        from seqpat import plot

        plot.save(plot.dotplot(result, **job.figure, **look), folder)
    if job.wants("html"):
        from seqpat.plot import page

        origin = origin_of(job, inputs, options, shared=True)
        job.put("html", [page(result, title=job.figure["title"], origin=origin, **look)])


def _check_usage(job: Job, inputs: tuple[str, ...], text: bool, options: dict[str, Any]) -> None:
    from seqpat.errors import OptionError

    numbers = [word for word in inputs if re.fullmatch(r"\d" if text else r"\d+", word)]
    if options["order"] and numbers and (text or not Path(numbers[-1]).exists()):
        raise OptionError(
            f"--order sorts B's contigs here and takes no number; leave out {numbers[-1]}"
        )
    if len(inputs) > 2 and text:
        raise OptionError("give one text or two")
    if not inputs and (not options["matches"] or options["order"] or job.wants("text", "fasta")):
        hint = "; --mask took the word after it for its regions" * bool(options["mask"])
        raise OptionError(
            f"give a sequence file, as in: seqpat dotplot A.fa [B.fa] [OPTIONS]{hint}"
        )
    if job.wants("folder") and not options["each"]:
        raise OptionError("a folder is for the pictures of --each; add it, or name a file")
    if options["each"] and (options["matches"] or job.wants(*_TABLES, "text", "html")):
        raise OptionError("--each takes sequences, and draws to a PDF or a folder as in -o plots/")
    if options["view"] and not inputs and job.wants(*_TABLES, "html"):
        raise OptionError(
            "without sequences, --view is for pictures; give A and B, or leave it out"
        )
    if not options["dots"] and not options["matches"]:
        raise OptionError("--no-dots leaves nothing to draw; add --matches")
    if options["triangle"] and len(set(inputs)) == 2:
        raise OptionError("--triangle is for a sequence against itself; give one input")


def _default_name(inputs: tuple[str, ...], text: bool, matches: str) -> str:
    from seqpat.io.files import stem
    from seqpat.io.selectors import split_selector

    if not inputs:
        return stem(matches)
    if inputs[2:]:
        return "all_vs_all"
    names = []
    for source in inputs:
        path, selector = (source[:_LONGEST_TYPED], None) if text else split_selector(source)
        name = "_".join(filter(None, (str(path) if text else stem(path), selector)))
        names.append(re.sub(r"[^\w.-]+", "_", name).strip("._-")[:_LONGEST_STEM] or "sequence")
    return "_vs_".join(names if names[1:] else [*names, "self"])
