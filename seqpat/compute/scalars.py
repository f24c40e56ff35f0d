"""Whole numbers in kernels."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

signed = cast(Callable[[Any], int], np.int64)
"""A value as the 64-bit integer that `int` stands for. Numba mixes signed with unsigned into a
float, and compiles a piece once more for each constant that it is given."""
