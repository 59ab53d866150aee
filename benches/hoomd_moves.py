"""Print HOOMD-blue's best seconds per hard-sphere trial move: DIMENSION SIDE FRACTION."""

import itertools
import sys
import time

import hoomd
import numpy as np

dimension, side, fraction = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
n = side**dimension
length = (n * np.pi / (2 * dimension) / fraction) ** (1 / dimension)
sites = (np.array(list(itertools.product(range(side), repeat=dimension))) + 0.5) / side - 0.5

snapshot = hoomd.Snapshot()
snapshot.configuration.box = [length, length, length * (dimension == 3), 0, 0, 0]
snapshot.particles.N = n
snapshot.particles.types = ["A"]
snapshot.particles.position[:, :dimension] = sites * length
simulation = hoomd.Simulation(hoomd.device.CPU(), seed=1)
simulation.create_state_from_snapshot(snapshot)
moves = simulation.operations.integrator = hoomd.hpmc.integrate.Sphere(default_d=0.1)
moves.shape["A"] = {"diameter": 1}

best = float("inf")
for _ in range(4):
    start = time.perf_counter()
    simulation.run(500_000 // n)
    best = min(best, (time.perf_counter() - start) / sum(moves.translate_moves))
print(best)
