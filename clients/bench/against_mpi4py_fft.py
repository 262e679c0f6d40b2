"""Races the Taylor-Green sample against the same solver on mpi4py-fft.

    mpirun -np 2 python against_mpi4py_fft.py [N [ROUNDS]]

Both run the sample's own time stepping, keep the same modes, and differ only in the nonlinear term.
They take turns, one step of RK4 each, and must end with the same energy.
"""

import contextlib
import io
import itertools
import math
import runpy
import statistics
import sys
from pathlib import Path

import mpi4py_fft
import numba
import numpy as np
from mpi4py import MPI

SAMPLE = Path(__file__).parents[1] / "samples" / "taylor_green.py"
STEP = 0.01
comm = MPI.COMM_WORLD


def load_sample(n: int) -> dict:
    """Runs it for no time, which leaves its plan and its functions."""
    sys.argv = [str(SAMPLE), str(n), "0"]
    with contextlib.redirect_stdout(io.StringIO()):
        return runpy.run_path(str(SAMPLE))


@numba.njit(fastmath=True)
def cross(fields: tuple, scale: float) -> None:
    u, v, w, x, y, z = fields
    for i in range(len(u)):
        a, b, c = v[i] * z[i] - w[i] * y[i], w[i] * x[i] - u[i] * z[i], u[i] * y[i] - v[i] * x[i]
        u[i], v[i], w[i] = scale * a, scale * b, scale * c


class Peer:
    """The nonlinear term on mpi4py-fft, with plans that FFTW has measured.

    With `padded`, spectra hold only the kept modes, and the lines of the others are skipped.
    Otherwise transforms are whole, and a mask drops those modes. With six plans, each field in real
    space stays in the array that FFTW writes and reads; with one, it is copied.
    """

    def __init__(self, n: int, kept: int, padded: bool, plans: int) -> None:
        extent = kept if padded else n
        self.ffts = [
            mpi4py_fft.PFFT(
                comm,
                (extent,) * 3,
                grid=(-1,),
                padding=[(n + 0.5) / kept] * 3 if padded else False,
                collapse=not padded,
                planner_effort="FFTW_MEASURE",
            )
            for _ in range(plans)
        ] * (6 // plans)
        fields = [fft.backward.output_array for fft in self.ffts]
        self.copies = [np.empty_like(field) if plans == 1 else None for field in fields]
        self.fields = tuple(field.ravel() for field in (self.copies if plans == 1 else fields))
        self.scale = 1 / n**3
        modes = np.rint(np.fft.fftfreq(extent) * extent)
        grids = modes, modes, np.arange(extent // 2 + 1.0)
        parts = zip(grids, self.ffts[0].local_slice(True), strict=True)
        self.k = np.meshgrid(*(grid[part] for grid, part in parts), indexing="ij", sparse=True)
        self.weights = np.where((self.k[2] == 0) | (2 * self.k[2] == n), 1, 2)
        self.mask = None if padded else math.prod(2 * abs(k) < kept for k in self.k) > 0

    def __call__(self, stage: np.ndarray, product: np.ndarray) -> None:
        for fft, modes, copy in zip(self.ffts, stage, self.copies, strict=True):
            fft.backward(modes, copy)
        cross(self.fields, self.scale)
        for fft, modes, copy in zip(self.ffts, product, self.copies, strict=False):
            if self.mask is None:
                fft.forward(copy, modes, normalize=False)
            else:
                np.multiply(fft.forward(copy, normalize=False), self.mask, out=modes)


def main(n: int = 128, rounds: int = 21) -> None:
    sample = load_sample(n)
    plan, evolve, callback = sample["plan"], sample["evolve"], sample["cross"]
    solvers = {"BrickFFT": (lambda u, out: plan.execute(u, out, multiply=callback), sample["k"])}
    weights = {"BrickFFT": sample["weights"]}
    for padded, plans in itertools.product((True, False), (6, 1)):
        name = f"mpi4py-fft, {'padded' if padded else 'masked'}, plans: {plans}"
        peer = Peer(n, max(sample["kept"]), padded, plans)
        solvers[name], weights[name] = (peer, peer.k), peer.weights
    flows = {name: evolve(nonlinear, *k, STEP) for name, (nonlinear, k) in solvers.items()}
    seconds, energies = {name: [] for name in flows}, {}
    for _ in range(2 + rounds):
        for name, flow in flows.items():
            comm.Barrier()
            start = MPI.Wtime()
            velocity = next(flow)
            seconds[name].append(comm.allreduce(MPI.Wtime() - start, MPI.MAX))
            energies[name] = comm.allreduce(np.sum(weights[name] * abs(velocity) ** 2)) / 2
    if np.ptp(list(energies.values())) > 1e-13:
        sys.exit(f"the solvers disagree: {energies}")
    # The first turn only sets up, and the second compiles.
    medians = {name: statistics.median(times[2:]) for name, times in seconds.items()}
    if comm.rank == 0:
        libraries = Path("/proc/self/maps").read_text().split()
        print("FFTW:", *{word for word in libraries if "/libfftw3.so" in word})
        print(f"{n}^3 on {comm.size} ranks, the median of {rounds} steps")
        for name, median in medians.items():
            ratio = median / medians["BrickFFT"]
            print(f"{name:30}{1e3 * median:8.1f} ms{ratio:7.2f}   energy {energies[name]:.12f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
