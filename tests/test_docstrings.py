"""The examples in docstrings give what they show."""

import doctest
from importlib import import_module

import pytest

from tests.test_layout import FILES


@pytest.mark.parametrize(
    "name", sorted(n for n, path in FILES.items() if b">>> " in path.read_bytes())
)
def test_examples(name):
    failed, tried = doctest.testmod(import_module(name))
    assert tried
    assert not failed
