"""Profile search beside hmmsearch, hmmscan and nhmmer."""

import re
import subprocess
import tarfile
from functools import cache

import numpy as np

import seqpat
from benchmarks.datasets import dataset, packaged, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare, plain_fasta, seconds, show


@cache
def pfam_models():
    """In one format, as HMMER needs them."""
    with tarfile.open(dataset("pfam.tar.xz")) as archive:
        (SCRATCH / "mixed.hmm").write_bytes(archive.extractfile("pfam/models.hmm").read())
    text = (SCRATCH / "mixed.hmm").read_text()
    parts = [f"{model}//\n" for model in text.split("//\n") if model.strip()]
    convert = [program("hmmconvert"), "-"]
    models = [subprocess.check_output(convert, input=part, text=True) for part in parts]
    (SCRATCH / "models.hmm").write_text("".join(models))
    return SCRATCH / "models.hmm"


def table_rows(path):
    return [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]


def agreement(ours, theirs, evalue=1e-5):
    """Of two tblout files: the peer's hits, those missed, those extra, and the scores' distance.

    The last is the greatest where HMMER sampled no paths.
    """
    tables = [{(row[0], row[2]): row for row in table_rows(path)} for path in (ours, theirs)]
    found, wanted = ({key for key, row in t.items() if float(row[4]) <= evalue} for t in tables)
    exact = [key for key in found & wanted if tables[1][key][12] == "0"]
    distance = max(abs(float(tables[0][key][5]) - float(tables[1][key][5])) for key in exact)
    return len(wanted), len(wanted - found), len(found - wanted), round(distance, 1)


def bench_proteome():
    """Commands, with 130 models of Pfam."""
    models = pfam_models()
    for key, threads in (("dolphin", 1), ("dolphin", 2), ("proteins", 1)):
        proteins = plain_fasta(packaged(key))
        ours = command(SEQPAT, "search", models, proteins, "-j", threads, "--tblout", "ours.tbl")
        workers = "--cpu", threads * (threads > 1)
        theirs = command(program("hmmsearch"), *workers, "--tblout", "peer.tbl", models, proteins)
        compare(f"{key}, {threads} cores", ours, {"hmmsearch": theirs})
        counts = agreement(SCRATCH / "ours.tbl", SCRATCH / "peer.tbl")
        print("    of {} hits, {} missed and {} extra; scores within {} bits".format(*counts))


def bench_library():
    """20,000 models, which are those 130 under new names, against one protein."""
    text = re.sub(r"(?m)^ACC .*\n", "", pfam_models().read_text())
    models = [f"{model}//\n" for model in text.split("//\n") if model.strip()]
    with (library := SCRATCH / "library.hmm").open("w") as file:
        for k in range(20_000):
            file.write(models[k % len(models)].replace("NAME  ", f"NAME  {k}_", 1))
    pressing = seconds(command(program("hmmpress"), library), 0.001)
    parsing = seconds(lambda: seqpat.read_profiles(library), 0.001)
    print(f"the first time: reading {show(parsing)}, hmmpress {show(pressing)}")
    tutorial, dolphin = packaged("hmmer_tutorial"), seqpat.read(packaged("dolphin"))
    usual = dolphin[int(np.argsort(dolphin.lengths)[len(dolphin) // 2])]
    for protein in (seqpat.read(tutorial / "7LESS_DROME")[0], usual):
        seqpat.write(protein, path := SCRATCH / "protein.fa")
        peer = {"hmmscan": seconds(command(program("hmmscan"), library, path))}
        job = f"a protein of {len(protein):,}"
        compare(f"{job}, call", lambda path=path: seqpat.search(path, library), peer)
        compare(f"{job}, command", command(SEQPAT, "search", path, library), peer)


def bench_dna():
    """One core: a transposon in human DNA, and a profile of 16S genes in a bacterium."""
    genes = seqpat.read(packaged("16s"))
    seqpat.write(seqpat.hmm.build(genes[::100], name="16S"), SCRATCH / "16s.hmm")
    jobs = (packaged("hmmer_tutorial") / "MADE1.hmm", "human_embl"), (SCRATCH / "16s.hmm", "mg1655")
    for model, key in jobs:
        genome = plain_fasta(packaged(key))
        ours = command(SEQPAT, "search", model, genome, "-j", 1, "--tblout", "ours.tbl")
        theirs = command(program("nhmmer"), "--cpu", 0, "--tblout", "peer.tbl", model, genome)
        compare(f"{model.stem} in {key}", ours, {"nhmmer": theirs})
        found, wanted = (
            {tuple(row[4:8]) for row in table_rows(SCRATCH / name) if float(row[12]) <= 1e-5}
            for name in ("ours.tbl", "peer.tbl")
        )
        print(f"    {len(found)} hits, {len(found & wanted)} of them just as its {len(wanted)}")
