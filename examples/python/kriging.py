"""Fits a Gaussian process, and finds its leading modes. It checks its own result.

Run it with `python kriging.py` or `mpiexec -n 4 python kriging.py`.
"""

import sys

import numpy as np
from numpy.typing import NDArray

import dla

N, NOISE, LENGTH = 1500, 0.05, 0.1
Reals = NDArray[np.float64]


def covariance(x: Reals, y: Reals) -> dla.Matrix:
    """Each rank computes only the entries that it holds."""
    return dla.fromfunction(
        lambda i, j: np.exp(-0.5 * ((x[i] - y[j]) / LENGTH) ** 2), (len(x), len(y))
    )


random = np.random.default_rng(1)  # One seed gives every rank the same data.
points, targets = random.random(N), np.linspace(0.05, 0.95, 200)
data = np.sin(9 * points) + NOISE * random.standard_normal(N)

kernel = covariance(points, points)
factors = dla.factor(kernel + NOISE**2 * dla.eye(N), "cholesky", overwrite_a=True)
mean = covariance(targets, points) @ factors.solve(data)
error = dla.norm(mean - np.sin(9 * targets), np.inf)
captured = dla.eigvalsh(kernel, subset_by_index=(N - 10, N - 1)).sum() / kernel.trace()

if dla.world.rank == 0:
    print(f"largest error {error:.4f}; ten modes hold {captured:.2%} of the variance")
sys.exit(0 if error < NOISE / 2 and 0.99 < captured <= 1 else 1)
