import numpy as np
import pytest


@pytest.fixture(autouse=True)
def usual_floating_point():
    """Importing hmmlearn's tests makes NumPy warn of every underflow."""
    with np.errstate(under="ignore"):
        yield
