"""The Taylor-Green vortex at Re = 1600 on N^3 points, up to a time: taylor_green.py N TIME"""

import sys

import brickfft.numba
import numba
import numpy as np
from mpi4py import MPI


@brickfft.numba.callback(np.float64, entries=6)
def cross(span, values, data):
    u, v, w, x, y, z = values[0], values[1], values[2], values[3], values[4], values[5]
    for i in range(span.count):  # Velocity x vorticity, along a line of real space.
        a, b, c = u[i], v[i], w[i]
        u[i], v[i], w[i] = b * z[i] - c * y[i], c * x[i] - a * z[i], a * y[i] - b * x[i]


@numba.njit(fastmath=True)
def advance(stage, product, now, total, kx, ky, kz, weight, lead):
    """A stage of RK4, and the next one's curl. The pressure takes out the part along k."""
    for i, j, m in np.ndindex(now.shape[1:]):
        k, p, u = (kx[i], ky[j], kz[m]), product[:, i, j, m], stage[:, i, j, m]
        k2 = k[0] ** 2 + k[1] ** 2 + k[2] ** 2
        pressure = (k[0] * p[0] + k[1] * p[1] + k[2] * p[2]) * (1 / max(k2, 1))
        for c in range(3):
            rate = p[c] - k[c] * pressure - k2 / 1600 * u[c]
            total[c, i, j, m] += weight * rate
            if lead == 0:
                now[c, i, j, m] = total[c, i, j, m]
            u[c] = now[c, i, j, m] + lead * rate
        for c, a, b in (3, 1, 2), (4, 2, 0), (5, 0, 1):
            u[c] = 1j * (k[a] * u[b] - k[b] * u[a])


def evolve(nonlinear, kx, ky, kz, dt):
    """Yields the velocity's modes at each step, from (sin x cos y, -cos x sin y, 0) cos z."""
    now = np.array([1j / 8 * k * (abs(kx * ky * kz) == 1) for k in (-kx, ky, 0)])
    stage, product = np.zeros((6, *now.shape[1:]), complex), np.zeros_like(now)
    arrays = stage, product, now, now.copy(), kx.ravel(), ky.ravel(), kz.ravel()
    advance(*arrays, 0.0, 0.0)
    while True:
        yield now
        for weight, lead in (1 / 6, 0.5), (1 / 3, 0.5), (1 / 3, 1), (1 / 6, 0):
            nonlinear(stage, product)
            advance(*arrays, weight * dt, lead * dt)


n, end, comm = int(sys.argv[1]), float(sys.argv[2]), MPI.COMM_WORLD
top, steps = (n - 1) // 3, round(end * max(100, n / 2.56))  # The 2/3 rule keeps modes up to top.
kept, slabs = (2 * top + 1, 2 * top + 1, top + 1), brickfft.Side("slabs", whole_axes=1)
axes = {"axis_kinds": ["coupled", "dft", "dft", "dft"], "convolution": "real", "normalize": True}
sides = {"input_shape": (6, *kept), "output_shape": (3, *kept), "input": slabs, "output": slabs}
plan = brickfft.Plan((6, n, n, n), "c2r", comm=comm, **axes, **sides)
k, weights, dt = plan.output.wavenumbers(), plan.output.weights(), end / max(steps, 1)
flow = evolve(lambda u, out: plan.execute(u, out, multiply=cross), *k, dt)
for step in range(steps + 1):
    energy = comm.allreduce(np.sum(weights * abs(next(flow)) ** 2)) / 2
    if comm.rank == 0:
        print(f"{step * dt:g} {energy:.12f}", flush=True)
