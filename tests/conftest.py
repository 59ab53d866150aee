import os

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "Agg"
# Tests already run side by side, and BLAS threads that spin would slow them all.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def ax():
    from matplotlib.figure import Figure

    return Figure().subplots()
