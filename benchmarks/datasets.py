"""Where the public data and the peer programs are, for tests and benchmarks alike."""

import os
import shutil
from pathlib import Path

import numpy as np

from seqpat import DNA, Sequence

DATA = Path(__file__).parent.parent / "data"

_RAGOUT = "doc/ragout/examples"
_DEBIAN = {
    "human_embl": ("emboss-test", "EMBOSS/test/embl/hum1.dat"),
    "human_genbank": ("emboss-test", "EMBOSS/test/genbank/gbpri1.seq"),
    "swissprot": ("emboss-test", "EMBOSS/test/swiss/seq.dat"),
    "mg1655": ("ragout-examples", f"{_RAGOUT}/E.Coli/references/MG1655-K12.fasta.gz"),
    "dh1": ("ragout-examples", f"{_RAGOUT}/E.Coli/references/DH1.fasta.gz"),
    "mg1655_contigs": ("ragout-examples", f"{_RAGOUT}/E.Coli/mg1655_contigs.fasta.gz"),
    "pylori_g27": ("ragout-examples", f"{_RAGOUT}/H.Pylori/references/G27.fasta.gz"),
    "pylori_sjm180": ("ragout-examples", f"{_RAGOUT}/H.Pylori/references/SJM180.fasta.gz"),
    "pylori_contigs": ("ragout-examples", f"{_RAGOUT}/H.Pylori/SJM180_contigs.fasta.gz"),
    "pylori_gambia94": ("ragout-examples", f"{_RAGOUT}/H.Pylori/references/Gambia94_24.fasta.gz"),
    "aureus_col": ("ragout-examples", f"{_RAGOUT}/S.Aureus/references/COL.fasta.gz"),
    "aureus_n315": ("ragout-examples", f"{_RAGOUT}/S.Aureus/references/N315.fasta.gz"),
    "aureus_usa300": ("ragout-examples", f"{_RAGOUT}/S.Aureus/references/USA300_FPR3757.fasta.gz"),
    "cholerae_biovar": ("ragout-examples", f"{_RAGOUT}/V.Cholerae/references/O1_biovar.fasta.gz"),
    "proteins": ("mmseqs2-examples", "doc/mmseqs2/example-data/DB.fasta.gz"),
    "protein_queries": ("mmseqs2-examples", "doc/mmseqs2/example-data/QUERY.fasta.gz"),
    "dolphin": ("plast-example", "doc/plast-example/db/tursiops.fa.gz"),
    "titin": ("fasta3", "doc/fasta3/examples/seq/titin_hum.aa"),
    "hmmer_tutorial": ("hmmer-examples", "doc/hmmer/examples/tutorial"),
    "16s": ("microbiomeutil-data", "microbiomeutil-data/RESOURCES/rRNA16S.gold.fasta"),
}


class MissingError(Exception):
    """Something optional is not on this machine. A test skips and a benchmark leaves a row out."""


def packaged(key):
    """A data file from one of Debian's packages."""
    package, path = _DEBIAN[key]
    if not (found := Path("/usr/share", path)).exists():
        raise MissingError(f"needs Debian's {package}")
    return found


def dataset(name):
    """A file or folder under $SEQPAT_DATA, which docs/development.md describes."""
    root = os.environ.get("SEQPAT_DATA")
    if not root or not Path(root, name).exists():
        raise MissingError(f"needs {name} under $SEQPAT_DATA")
    return Path(root, name).resolve()


def program(name):
    """The path of a peer."""
    if not (found := shutil.which(name)):
        raise MissingError(f"needs {name} on the PATH")
    return found


def rearranged_genomes(length, identity=0.97, seed=0):
    """A random genome; a relative with substitutions, indels, inversions and translocations;
    and the blocks that they share, as (start in A, start in B, length, reversed)."""
    rng = np.random.default_rng(seed)
    a = rng.integers(0, 4, length, np.uint8)
    cuts = (np.array([0, 10, 22, 23, 40, 52, 54, 70, 85, 100]) * length // 100).tolist()
    parts, blocks = [], []
    for k, reverse in zip((0, 1, 2, 7, 4, 3, 6, 5, 8), (0, 1, 0, 0, 0, 1, 0, 1, 0), strict=True):
        part = a[cuts[k] : cuts[k + 1]].copy()
        changed = rng.random(len(part), np.float32) >= identity
        part[changed] = (part[changed] + rng.integers(1, 4, changed.sum(), np.uint8)) % 4
        indels = changed.sum() // 40  # of each kind: together, one to twenty substitutions
        part = np.delete(part, rng.choice(len(part), indels, replace=False))
        part = np.insert(part, rng.integers(0, len(part), indels), rng.integers(0, 4, indels))
        blocks.append((cuts[k], sum(map(len, parts)), len(part), bool(reverse)))
        parts.append(3 - part[::-1] if reverse else part)
    pair = {"genome": a, "relative": np.concatenate(parts)}
    return *(Sequence(codes, DNA, name=name) for name, codes in pair.items()), blocks
