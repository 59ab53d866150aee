"""Print the seconds that one call of fmm2dpy takes for N uniform dipoles. It needs NumPy 1."""

import sys
import time

import fmm2dpy
import numpy as np

n = int(sys.argv[1])
options = {"sources": np.random.default_rng(0).random((2, n)), "dipstr": np.ones(n, complex)}
start = time.perf_counter()
fmm2dpy.cfmm2d(eps=1e-10, pg=3, **options)
print(time.perf_counter() - start)
