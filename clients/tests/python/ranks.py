"""For tests that run both in one process and, with BRICKFFT_TEST_MPI, on every rank."""

import os

import numpy as np

comm = None
if os.environ.get("BRICKFFT_TEST_MPI"):
    from mpi4py import MPI

    comm = MPI.COMM_WORLD
rank, size = (comm.rank, comm.size) if comm else (0, 1)
is_last = rank == size - 1


def everyone(value):
    return comm.allgather(value) if comm else [value]


def total(value):
    return sum(everyone(value))


def filled(brick, values):
    array = brick.empty()
    array[...] = values
    return array


def share(brick, field):
    return filled(brick, field[brick.slices])


def gathered(brick, array, like):
    field = np.full_like(like, np.nan)
    for slices, part in everyone((brick.slices, array[brick.interior])):
        field[slices] = part
    return field
