"""Run seqpat's commands on small inputs, to compare one platform's answers with another's."""

import argparse
import gc
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent

# The first four groups reach every module of kernels, with as little to compile as will do it.
GROUPS = {
    "alignment": """
        search data/paxillin.fa:1-100 data/swissprot.fa -e 10
        align data/lambda.fa:1-6000 data/lambda.fa:11-6010
        cluster data/globins.fa --identity 0.8
        align data/globins.fa:HBB_HUMAN data/globins.fa:HBA_HUMAN --circular
        compare data/mt_human.fa data/mt_orangutan.fa --report blocks
        repeats pairs ring.fa
        repeats pairs ring.fa --min-identity 1
        search data/globins.fa data/swissprot.fa --fast
        search data/beta_globin.embl:62200-62500 data/beta_globin.embl --fast
    """,
    "repeats": """
        dotplot data/lambda.fa -w 14 -s 14 --fast
        repeats tandem data/beta_globin.embl:1-9000
        repeats phrases data/lambda.fa --top 5
        repeats pairs data/../seqpat/io --symbols code --rename
        find TTGACAN{15,19}TATAAT data/lambda.fa --mismatches 3
        find GGCCGGGCGCGGTGGCTCACGCC data/beta_globin.embl --edits 4
    """,
    "learning": """
        hmm train data/lambda.fa --iterations 2 --restarts 1 --topology left-to-right
        hmm decode data/beta_globin.embl --model cpg --method posterior
        hmm decode data/beta_globin.embl --model cpg
        classify data/classify/unknown.fa --train data/classify/known.fa --method knn
        cluster data/globins.fa --clusters 3 --metric edit
        msa data/globins.fa -o globins.fa
        msa data/paxillin.fa:1-90 --add globins.fa -o added.fa
        tree globins.fa -o tree.newick
        hmm build globins.fa -o globin.hmm
        search globin.hmm data/globins.fa
    """,
    "mining": """
        deviations data/lambda.fa
        events data/shop.log
        discover data/globins.fa --motifs 1 --effort 0.05
        encode chain data/shapes -o shapes.fa
        distance shapes.fa --nearest 1
        encode led --generate 60 -o digits.fa
        distance digits.fa --nearest 1
        classify digits.fa --train digits.fa --method sites
        encode flow data/wave/1.png data/wave/2.png data/wave/3.png
        encode upc data/barcodes/glare.jpg
    """,
    "rest": """
        info data/beta_globin.embl -o info.xlsx
        convert data/globins.fa --min-length 145 -o lång.fa.gz -o long.fa.bgz -o long.fa.zst
        info lång.fa.gz long.fa.bgz long.fa.zst
        dotplot data/paxillin.fa -o dots.png -o dots.pdf -o dots.html -o dots.paf
        repeats data/paxillin.fa -o repeats.txt
        hmm sample --model cpg --length 200 -o sample.fa
        hmm score data/lambda.fa --model cpg
        hmm show --model cpg -o cpg.json
        regress data/classify/unknown.fa --train data/classify/known.fa --label-field gc
        evaluate classifiers data/classify/known.fa --method bayes
        evaluate matcher data/classify/known.fa --metric cosine
        classify data/classify/known.fa --train data/classify/known.fa -o answers.tsv
        evaluate predictions answers.tsv --labels answers.tsv
        distance data/classify/known.fa --metric jaccard -o jaccard.tsv
        evaluate scores jaccard.tsv --labels answers.tsv
        features data/globins.fa --pca 2
        outliers data/classify/known.fa
        segment data/lambda.fa
        associate data/lambda.fa --top 5
        encode shape data/shapes/star-plain.png
        encode texture data/shapes/star-checked.png
        encode led data/led
        encode skin data/hand.png
        encode iris eyes --generate 1 -o eyes.fa
    """,
}
BASES = "".join(np.random.default_rng(0).choice(list("ACGT"), 900))
RING = f">ring circular=true\n{BASES[100:]}{BASES[:200]}{BASES[:300:-1]}{BASES[:100]}\n"
"""A repeat lies across its origin."""
TEXT = (".tsv", ".fa", ".txt", ".paf", ".json", ".newick")
NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


def run(line: str) -> None:
    """As a program on Windows. Elsewhere in this process, as QEMU cannot start another."""
    from seqpat.cli import main

    print(f"seqpat {line!a}\n", end="", flush=True)  # in one piece, beside other processes
    words = [str(ROOT / word) if word.startswith("data/") else word for word in line.split()]
    if "-o" not in words:
        words += ["-o", re.sub(r"\W+", "_", line, flags=re.ASCII) + ".tsv"]
    if sys.platform == "win32":
        subprocess.run([sys.executable, "-m", "seqpat", *words, "-q"], check=True)
    else:
        assert not main([*words, "-q"], standalone_mode=False)


def kernel_modules_run() -> set[str]:
    from numba.core.dispatcher import Dispatcher

    kernels = (each for each in gc.get_objects() if issubclass(type(each), Dispatcher))
    return {kernel.py_func.__module__ for kernel in kernels if kernel.signatures}


def write(folder: Path, groups: list[str]) -> None:
    for group in groups:
        (folder / group).mkdir(parents=True)
        os.chdir(folder / group)
        Path("ring.fa").write_bytes(RING.encode())
        for line in GROUPS[group].strip().splitlines():
            run(line.strip())
        Path("kernel.modules").write_text("\n".join(kernel_modules_run()))


def compare(expected: Path, found: Path) -> None:
    """Text is the same, but for the rounding of numbers. Other files only have to be there."""
    for path in expected.glob("*/[!.]*.*"):  # hidden ones are drafts
        other = found / path.relative_to(expected)
        if path.suffix in TEXT:
            ours, theirs = (NUMBER.split(each.read_bytes().decode()) for each in (path, other))
            assert ours[::2] == theirs[::2], f"{path.name} differs"
            numbers = (np.array(parts[1::2], float) for parts in (theirs, ours))
            np.testing.assert_allclose(*numbers, rtol=1e-4, atol=1e-6, err_msg=path.name)
        elif path.suffix != ".modules":
            assert other.stat().st_size, f"{path.name} is empty"


def require_every_kernel_module(folder: Path) -> None:
    wanted = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in (ROOT / "seqpat").rglob("*.py")
        if re.search(r"^ *@(bare_)?kernel$", path.read_text("utf-8"), re.MULTILINE)
    }
    missed = wanted.difference(*(path.read_text().split() for path in folder.rglob("*.modules")))
    assert not missed, f"no command in {Path(__file__).name} runs {', '.join(sorted(missed))}"
    print(f"All {len(wanted)} modules of kernels ran.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", nargs="+", choices=GROUPS, help="these groups' answers")
    parser.add_argument("--compare", type=Path, help="with the answers in this folder")
    parser.add_argument("--every-kernel", action="store_true", help="must have been run")
    options = parser.parse_args()
    gc.set_threshold(100_000)  # compiling spends a tenth of its time collecting
    if options.write:
        write(options.folder.resolve(), options.write)
    if options.compare:
        compare(options.compare, options.folder)
    if options.every_kernel:
        require_every_kernel_module(options.folder)
