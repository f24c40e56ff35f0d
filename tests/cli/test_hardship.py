"""Whole processes under limits: little memory, a full disk, a kill, no home."""

import gzip
import os
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from benchmarks.datasets import DATA

resource = pytest.importorskip("resource")
PROGRAM = [sys.executable, "-m", "seqpat"]


def limited(folder, limit, size, *words):
    def impose():
        resource.setrlimit(limit, (size, size))

    done = subprocess.run(
        [*PROGRAM, *words, "-q"], cwd=folder, preexec_fn=impose, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


def test_what_cannot_fit_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"A" * 2**24) * 600)
    (tmp_path / "many.fa").write_text(">r\nACGT\n" * 40_000)
    Image.new("1", (12_000, 12_000)).save(tmp_path / "huge.png")
    for words, message in (
        (["info", "bomb.gz"], "GB of memory"),
        (["distance", "many.fa", "-o", "x.png"], "GB of memory|at most"),
        (["encode", "chain", "huge.png"], "megapixels"),
    ):
        stderr = limited(tmp_path, resource.RLIMIT_AS, 3 << 30, *words)
        assert any(part in stderr for part in message.split("|")), stderr


def test_a_full_disk_leaves_earlier_output_intact(tmp_path):
    (tmp_path / "x.fa").write_text("earlier")
    assert "too large" in limited(
        tmp_path, resource.RLIMIT_FSIZE, 2000, "convert", DATA / "lambda.fa", "-o", "x.fa"
    )
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"x.fa": "earlier"}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_earlier_output_intact(tmp_path, how):
    (tmp_path / "x.tsv").write_text("earlier")
    words = [*PROGRAM, "dotplot", DATA / "lambda.fa", "-w1", "-s1", "-o", tmp_path / "x.tsv"]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(
            path.stat().st_size for path in tmp_path.glob(".*")
        ):
            time.sleep(0.02)
        process.send_signal(how)
        assert b"Traceback" not in process.stderr.read()
    assert (tmp_path / "x.tsv").read_text() == "earlier"
    if how != signal.SIGKILL:
        assert (process.returncode, len(list(tmp_path.iterdir()))) == (128 + how, 1)


def test_no_home_folder_and_nowhere_to_cache(tmp_path):
    settings = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(("SEQPAT_", "XDG_", "MPL"))
    }
    words = [*PROGRAM, "dotplot", DATA / "paxillin.fa", "-q", "-o", tmp_path / "x.png"]
    done = subprocess.run(
        words, env=settings | {"HOME": os.devnull}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr, (tmp_path / "x.png").exists()) == (0, "", True)


def test_a_signal_ends_a_call_that_never_returns_to_python(tmp_path):
    program = """
import hashlib, seqpat.cli, seqpat.io.writer
def stuck(**options):
    with seqpat.io.writer.open_output("x.tsv"):
        print(flush=True)
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
seqpat.cli.main = stuck
seqpat.cli.run()
"""
    words = [sys.executable, "-c", program]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(0.1)
        process.terminate()
        try:
            assert process.wait(20) == 143
        finally:
            process.kill()
    assert not list(tmp_path.iterdir())
