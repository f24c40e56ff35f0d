"""Draw the pictures of docs/gallery.md into the current folder.

The genomes come with Debian's ragout-examples and the licences with any Debian. The centromere is
chr8_centromere.fa.gz under $SEQPAT_DATA. A picture whose input is missing is left out.
"""

import os
from pathlib import Path

import seqpat

DATA = Path(__file__).resolve().parent.parent / "data"
GENOMES = Path("/usr/share/doc/ragout/examples")
LICENCES = Path("/usr/share/common-licenses")
CENTROMERE = Path(os.environ.get("SEQPAT_DATA", ""), "chr8_centromere.fa.gz")


def draw(name, *paths, symbols=None, order=False, **look):
    if missing := [path for path in paths if not path.exists()]:
        print(f"{name}.png is left out: there is no {missing[0]}")
        return
    result = seqpat.dotplot(*(seqpat.read(path, symbols=symbols) for path in paths), order=order)
    seqpat.plot.save(seqpat.plot.dotplot(result, dpi=130, **look), f"{name}.png")
    print(f"{name}.png: {result.describe()}")


draw("beta_globin", DATA / "beta_globin.embl", title="The human β-globin cluster against itself")
draw("paxillin", DATA / "paxillin.fa", size=5.5)
draw(
    "genomes",
    GENOMES / "H.Pylori/references/G27.fasta.gz",
    GENOMES / "H.Pylori/references/Gambia94_24.fasta.gz",
    title="Helicobacter pylori: G27 against Gambia94/24",
)
draw(
    "draft",
    GENOMES / "E.Coli/references/MG1655-K12.fasta.gz",
    GENOMES / "E.Coli/mg1655_contigs.fasta.gz",
    order=True,
    title="E. coli contigs in the order of the reference",
)
draw("centromere", CENTROMERE, triangle=True, title="The centromere of human chromosome 8")
draw("text", LICENCES / "GPL-2", LICENCES / "LGPL-2.1", symbols="words", size=5.5)

family = seqpat.msa(DATA / "globins.fa")
seqpat.plot.save(seqpat.plot.msa(family, tree=True, dpi=130), "msa.png")
seqpat.plot.save(
    seqpat.plot.profile(seqpat.hmm.build(family, name="globin"), dpi=130), "profile.png"
)
seqpat.write(seqpat.tree(family, bootstrap=100), "tree.png", dpi=130)
seqpat.write(seqpat.find("EcoRI,BamHI,HindIII", DATA / "lambda.fa"), "digest.png", dpi=130)
load = seqpat.read(DATA / "load.csv", column="requests")
seqpat.write(seqpat.deviations(load), "series.png", dpi=130)

if strains := sorted(GENOMES.glob("H.Pylori/references/*.fasta.gz")):
    seqpat.write(seqpat.compare(*strains), "ribbons.png", dpi=130)
