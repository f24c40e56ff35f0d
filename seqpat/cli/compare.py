from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from seqpat.cli.options import as_job, figure_options
from seqpat.formats import PICTURES

if TYPE_CHECKING:
    from seqpat.cli.job import Job

_REPORTS = {"summary": ["tsv"], "blocks": ["tsv"], "variants": ["tsv", "bed"], "structure": ["tsv"]}
"""The formats that each takes over."""


@click.command("compare")
@click.argument("reference")
@click.argument("genomes", nargs=-1, required=True, metavar="GENOME...")
@click.option(
    "--report",
    type=click.Choice(list(_REPORTS)),
    help="Which table a TSV holds.  [default: summary]",
)
@click.option("--all", is_flag=True, help="Add the other copies of repeats to the blocks.")
@click.option("--all-pairs", is_flag=True, help="Give the identity of each two genomes.")
@click.option("--order", is_flag=True, help="Sort, flip and rotate B's contigs in the dot plot.")
@figure_options
@as_job("tsv", "paf", "vcf", "bed", "gff3", *PICTURES, "html", spreads=True)
def command(
    job: Job, reference: str, genomes: tuple[str, ...], report: str | None, **options: Any
) -> None:
    """Align genomes with a reference, and say what differs.

    Each file is one genome. PAF holds the blocks, VCF the variants, and BED or GFF3 the
    structural differences. The figure is a dot plot, also as an HTML page, or for three
    genomes or more, ribbons.

    \b
    Examples:
      seqpat compare data/mt_human.fa data/mt_orangutan.fa
      seqpat compare reference.fa draft.fa -o x.paf -o x.vcf -o x.bed -o x.png
    """
    from seqpat.errors import OptionError
    from seqpat.genomes import compare
    from seqpat.genomes.compare import folder_names

    order = options.pop("order")
    if job.wants("html") and genomes[1:]:
        raise OptionError("a page shows two genomes; compare a pair, or draw a PNG")
    sets = job.read_each(reference, *genomes)
    names = folder_names((reference, *genomes), sets)
    found = compare(*sets, names=names, threads=job.threads, **options)
    for form in filter(job.wants, found.formats):
        result = getattr(found, report) if report and form in _REPORTS[report] else found
        for _, content in result.contents([form]):
            job.put(form, content)
    job.draw(found, order=order)
    if job.wants("html"):
        from seqpat.cli.dots import origin_of
        from seqpat.plot import page

        origin = origin_of(job, (reference, *genomes), {}, shared=True)
        job.put("html", [page(found, order=order, title=job.figure["title"], origin=origin)])
