"""Shared fixtures. A test that lacks a peer or a data set skips; in CI it fails."""

import os
import signal

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from benchmarks.datasets import MissingError
from seqpat.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would each command that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def _fail_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if call.excinfo and call.excinfo.errisinstance(MissingError):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] + 1, str(call.excinfo.value))
    return _fail_skips_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_skips_in_ci((yield))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in process, in an empty folder, and check its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, words)), stdin, catch_exceptions=False)
        assert result.exit_code in np.atleast_1d(code), result.stderr
        assert "internal error" not in result.stderr
        return result

    return run


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a new file."""

    def write(content, name="input.fa"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write
