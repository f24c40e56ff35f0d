"""What holds for every public call and every result, and between each call and its command."""

import inspect
import pickle
import re
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

import click
import numpy as np
import pandas
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import seqpat
from benchmarks.datasets import DATA
from seqpat import OptionError, Result, Table
from seqpat.cli import main
from seqpat.formats import PICTURES, extensions
from seqpat.io.files import read_text
from seqpat.io.labels import labels_of

GLOBINS, PAXILLIN, LAMBDA = (DATA / f"{name}.fa" for name in ("globins", "paxillin", "lambda"))
KNOWN, UNKNOWN = (DATA / "classify" / f"{name}.fa" for name in ("known", "unknown"))
PACKAGES = ("", ".plot", ".hmm", ".mining", ".repeats", ".classifiers", ".evaluation", ".encoders")


def labels(field=None):
    return labels_of(seqpat.read(KNOWN), field=field)


def cpg():
    return seqpat.HMM.load("cpg")


# The command's words before its input, the input, and the call that does the same.
JOBS = {
    "dotplot": (PAXILLIN, seqpat.dotplot),
    f"compare {DATA / 'mt_human.fa'}": (
        DATA / "mt_orangutan.fa",
        lambda x, **k: seqpat.compare(DATA / "mt_human.fa", x, **k),
    ),
    "align": (GLOBINS, seqpat.align_all),
    "msa": (GLOBINS, seqpat.msa),
    "msa --trim": (GLOBINS, lambda x, **k: seqpat.msa(x, trim=True, **k)),
    "tree": (GLOBINS, seqpat.tree),
    f"search {PAXILLIN}": (PAXILLIN, lambda x, **k: seqpat.search(PAXILLIN, x, **k)),
    f"search --iterations 2 {PAXILLIN}": (
        PAXILLIN,
        lambda x, **k: seqpat.search(PAXILLIN, x, iterations=2, **k),
    ),
    "distance": (GLOBINS, seqpat.distances),
    "distance --nearest 2": (GLOBINS, lambda x, **k: seqpat.nearest(x, k=2, **k)),
    "distance --cutoff 0.7": (GLOBINS, lambda x, **k: seqpat.close_pairs(x, cutoff=0.7, **k)),
    "find GAATTC": (LAMBDA, lambda x, **k: seqpat.find("GAATTC", x, **k)),
    "find EcoRI,BsaI": (LAMBDA, lambda x, **k: seqpat.find("EcoRI,BsaI", x, **k)),
    "find --primers GATGAGTTCGTG GGTTATCGAAAT": (
        LAMBDA,
        lambda x, **k: seqpat.amplicons("GATGAGTTCGTG", "GGTTATCGAAAT", x, **k),
    ),
    "repeats summary": (PAXILLIN, seqpat.summarize_repeats),
    "repeats tandem": (PAXILLIN, seqpat.tandem_repeats),
    "repeats pairs": (PAXILLIN, seqpat.repeat_pairs),
    "repeats phrases": (PAXILLIN, seqpat.repeated_phrases),
    "hmm train --iterations 3": (LAMBDA, lambda x, **k: seqpat.hmm.train(x, iterations=3, **k)),
    "hmm build": (GLOBINS, seqpat.hmm.build),
    "hmm decode -m cpg": (LAMBDA, lambda x, **k: cpg().viterbi(x, **k)),
    f"classify --train {KNOWN}": (UNKNOWN, lambda x, **k: seqpat.classify(x, KNOWN, labels(), **k)),
    f"regress --train {KNOWN} --label-field gc": (
        UNKNOWN,
        lambda x, **k: seqpat.regress(x, KNOWN, labels("gc"), **k),
    ),
    "evaluate classifiers --method bayes": (
        KNOWN,
        lambda x, **k: seqpat.cross_validate(x, labels(), methods="bayes", **k),
    ),
    "evaluate matcher --metric mash": (
        KNOWN,
        lambda x, **k: seqpat.evaluate_matcher(x, labels(), metric="mash", **k),
    ),
    "features --pca 2": (GLOBINS, lambda x, **k: seqpat.features(x, pca=2, **k)),
    "cluster --identity 0.8": (GLOBINS, lambda x, **k: seqpat.cluster(x, identity=80, **k)),
    "cluster --clusters 3 --method average": (
        GLOBINS,
        lambda x, **k: seqpat.cluster(x, clusters=3, method="average", **k),
    ),
    "outliers": (KNOWN, seqpat.outliers),
    "deviations": (LAMBDA, seqpat.deviations),
    "segment": (LAMBDA, seqpat.segment),
    "discover --effort 0.1": (GLOBINS, lambda x, **k: seqpat.discover(x, effort=0.1, **k)),
    "associate": (LAMBDA, seqpat.associate),
}
every_job = pytest.mark.parametrize("job", JOBS, ids=lambda job: re.sub(r" /\S+", "", job))


@cache
def result_of(job):
    path, call = JOBS[job]
    return call(path)


def formats_of(job):
    """Those that the command offers."""
    command = main
    for word in job.split():
        if isinstance(command, click.Group):
            command = command.get_command(None, word)
    return next(option for option in command.params if option.name == "form").type.choices


def written(result, form, path):
    """The file's bytes, or None if this result cannot give the format."""
    try:
        seqpat.write(result, path, format=form)
    except OptionError:
        return None
    return path.read_bytes()


@every_job
def test_python_writes_what_the_command_writes(job, cli, tmp_path):
    same = 0
    for form in (form for form in formats_of(job) if form not in ("svg", "pdf", "xlsx")):
        ours, name = written(result_of(job), form, tmp_path / "ours"), f"x{extensions([form])[0]}"
        cli(*job.split(), JOBS[job][0], "-o", name, code=(0, 2) if ours is None else 0)
        if ours is None:
            assert not Path(name).exists(), f"only the command writes {form}"
        elif form != "html":  # the command's page also tells how to plot it again
            assert Path(name).read_bytes() == ours, form
            same += 1
    assert same


@every_job
def test_a_workbook_holds_what_the_tsv_does(job, tmp_path):
    if tsv := "tsv" in result_of(job).formats and written(result_of(job), "tsv", tmp_path / "a"):
        seqpat.write(result_of(job), tmp_path / "a.xlsx")
        rows = read_text(tmp_path / "a.xlsx").splitlines()
        assert (rows[0], len(rows)) == (tsv.decode().splitlines()[0], tsv.count(b"\n"))


@every_job
def test_results_are_immutable_and_pickle_whole(job, tmp_path):
    result = result_of(job)
    copy = pickle.loads(pickle.dumps(result))
    assert isinstance(result, Result)
    assert (type(copy), repr(copy)) == (type(result), repr(result))
    for form in (*result.formats, "png"):
        assert written(copy, form, tmp_path / "a") == written(result, form, tmp_path / "b")
    if not isinstance(result, np.ndarray):
        assert is_dataclass(result)
        with pytest.raises(AttributeError):
            setattr(result, fields(result)[0].name, None)
        arrays = [v for v in vars(copy).values() if isinstance(v, np.ndarray)]
        assert not any(array.flags.writeable for array in arrays)


@every_job
def test_results_show_themselves(job):
    result = result_of(job)
    assert set(result._repr_mimebundle_()) & {"text/html", "image/png"}
    if isinstance(result, Table):
        assert len(repr(result).splitlines()) == 2 + min(len(result), 11)
        assert pandas.DataFrame(result).values.tolist() == result.to_pandas().values.tolist()


@every_job
def test_any_rows_of_a_table_are_as_good_as_the_whole(job, tmp_path):
    whole = result_of(job)
    for rows in (slice(0, 0), slice(1, 4)) * isinstance(whole, Table):
        part = whole[rows]
        assert (type(part), list(part)) == (type(whole), list(whole)[rows])
        for form in (*whole.formats, *PICTURES[:1]):
            can = written(whole, form, tmp_path / "whole") is not None
            assert (written(part, form, tmp_path / "part") is not None) == can or not len(part)


@every_job
def test_calls_take_what_python_users_hold(job, tmp_path):
    path, call = JOBS[job]
    records = seqpat.read(path)
    letters = pandas.Series(list(map(str, records)), records.names)
    form = result_of(job).formats[0]
    expected = written(call(letters.to_dict()), form, tmp_path / "dict")
    for given in (
        letters,
        pandas.DataFrame({"name": records.names, "sequence": letters.tolist()}),
        [SeqRecord(Seq(text), name, description="") for name, text in letters.items()],
    ):
        assert written(call(given, threads=1), form, tmp_path / "given") == expected


@every_job
def test_mistakes_are_named_as_keywords(job):
    path, call = JOBS[job]
    with pytest.raises(TypeError, match="'thread'"):
        call(path, thread=2)
    with pytest.raises(OptionError, match="`threads`"):
        call(path, threads=-5)


def public_callables():
    for package in (import_module(f"seqpat{name}") for name in PACKAGES):
        for value in (getattr(package, name) for name in package.__all__):
            if inspect.isclass(value):
                own = inspect.getmembers(value, inspect.isroutine)
                yield from (f for name, f in own if name == "__init__" or name[0] != "_")
            elif inspect.isfunction(value):
                yield value


def test_keywords_are_explicit_and_shared_ones_are_checked():
    for function in public_callables():
        if getattr(function, "__module__", None) and function.__module__.startswith("seqpat"):
            if function.__name__ == "<lambda>":  # NumPy's own methods, on a distance matrix
                continue
            keywords = inspect.signature(function).parameters
            rest = [key for key, p in keywords.items() if p.kind == p.VAR_KEYWORD]
            assert rest in ([], ["columns"]), function  # a table's own names
            if {"threads", "seed", "client"} & set(keywords) and function.__name__ != "__init__":
                assert hasattr(function, "__wrapped__"), f"{function} lacks @public_call"


def test_the_library_names_no_flags():
    root = Path(seqpat.__file__).parent
    for path in root.rglob("*.py"):
        if "cli" not in path.relative_to(root).parts:
            assert not re.search(r"[\"' (]--[a-z{]", path.read_text("utf-8")), path
