"""The kernel cache, in fresh processes."""

import os
import subprocess
import sys

import pytest

HELPER = "from seqpat.compute.jit import piece\n@piece\ndef step():\n    return {}\n"
KERNEL = """
import logging
import numpy as np
from seqpat.compute.jit import kernel
from trial.helper import step
logging.basicConfig(level=logging.INFO)

@kernel
def count(n):
    return np.full(n, step())
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "trial").mkdir()
    (tmp_path / "trial/helper.py").write_text(HELPER.format(1))
    (tmp_path / "trial/main.py").write_text(KERNEL)

    def process(**settings):
        settings = {"SEQPAT_CACHE_DIR": str(tmp_path / "cache"), **settings}
        code = "from trial.main import count; print(count(3).sum())"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [sys.executable, "-Bc", code], cwd=tmp_path, env=os.environ | settings, **pipes
        )

    return process


def outcome(process):
    """The sum, and whether the kernel was compiled."""
    out, errors = process.communicate()
    assert process.returncode == 0, errors
    return int(out), "compiling" in errors


def test_many_processes_share_a_cold_cache_that_mends_itself(start, tmp_path):
    assert {outcome(process)[0] for process in [start() for _ in range(16)]} == {3}
    assert outcome(start()) == (3, False)
    (stored,) = (tmp_path / "cache").glob("*/count-*")
    data = stored.read_bytes()
    for damaged in (data[:100], data[:500] + bytes([data[500] ^ 1]) + data[501:]):
        stored.write_bytes(damaged)
        assert outcome(start()) == (3, True)
    assert outcome(start()) == (3, False)


def test_another_cpu_setting_or_helper_compiles_anew(start, tmp_path):
    assert outcome(start()) == (3, True)
    assert outcome(start(NUMBA_CPU_NAME="generic")) == (3, True)
    assert outcome(start(NUMBA_BOUNDSCHECK="1")) == (3, True)
    assert outcome(start()) == (3, False)
    (tmp_path / "trial/helper.py").write_text(HELPER.format(2))
    assert outcome(start()) == (6, True)


def test_nowhere_to_write(start, tmp_path):
    assert outcome(start(SEQPAT_CACHE_DIR=str(tmp_path / "trial/main.py/cache"))) == (3, True)


def test_another_value_of_an_imported_constant_compiles_anew(start, tmp_path):
    helper = "from trial.constants import STEP\n" + HELPER.format("STEP")
    (tmp_path / "trial/helper.py").write_text(helper)
    for step in (1, 2):
        (tmp_path / "trial/constants.py").write_text(f"STEP = {step}\n")
        assert outcome(start()) == (3 * step, True)
