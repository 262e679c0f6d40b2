"""mpi4py's communicators, and the plans on them that were dropped without being closed.

Destroying a plan is collective, and garbage collection is not. So a dropped plan is only marked,
and is destroyed when the ranks next make a plan or free the communicator, if all have dropped it.
"""

from __future__ import annotations

import ctypes
import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ._errors import ArgumentError, UnsupportedError
from ._native import lib, mpi_lib

if TYPE_CHECKING:
    from mpi4py import MPI


@dataclass(eq=False)
class Entry:
    plan: int
    dropped: bool = False
    # What executions on streams may still be reading, by identity.
    borrowed: dict[int, object] = field(default_factory=dict)

    def destroy(self) -> None:
        lib.bfft_plan_destroy(self.plan)
        self.borrowed.clear()

    def drop(self) -> None:
        self.dropped = True


@functools.cache
def _check_same_mpi() -> None:
    """A handle of one MPI library would crash another."""
    from mpi4py import MPI

    ours, theirs = (
        ctypes.cast(getattr(library, "PMPI_Init", None) or 0, ctypes.c_void_p).value
        for library in (mpi_lib(), ctypes.CDLL(MPI.__file__))
    )
    if ours and theirs and ours != theirs:
        raise UnsupportedError(
            f"mpi4py uses {MPI.get_vendor()[0]}, and brickfft was built for another MPI library; "
            "reinstall brickfft with that one's mpicc first on the PATH"
        )


def check_comm(comm: object) -> None:
    if not hasattr(comm, "py2f"):
        raise TypeError(f"comm must be a communicator of mpi4py, not a {type(comm).__name__}")
    from mpi4py import MPI

    if not isinstance(comm, MPI.Comm):
        raise TypeError(f"comm must be a communicator, not a {type(comm).__name__}")
    _check_same_mpi()


def set_comm(desc: ctypes.c_void_p, comm: MPI.Comm) -> None:
    from mpi4py import MPI

    # Without MPI running a handle cannot be converted, and the library says why.
    running = MPI.Is_initialized() and not MPI.Is_finalized()
    if running and comm == MPI.COMM_NULL:
        raise ArgumentError("comm is MPI.COMM_NULL")
    mpi_lib().bfft_internal_desc_set_comm_handle(desc, comm.py2f() if running else 0)


class OpenPlans:
    """Those of one communicator: the same on all ranks, in the same order."""

    def __init__(self, comm: MPI.Comm) -> None:
        self.comm: MPI.Comm | None = comm
        self.entries: list[Entry] = []

    def destroy_dropped(self) -> None:
        """Collective."""
        from mpi4py import MPI

        known = list(self.entries)
        if self.comm is None or not known:
            return
        dropped = np.array([entry.dropped for entry in known], np.int32)
        self.comm.Allreduce(MPI.IN_PLACE, dropped, MPI.MIN)
        for entry, everywhere in zip(known, dropped, strict=True):
            if everywhere:
                self.entries.remove(entry)
                entry.destroy()


def _on_free(comm: MPI.Comm, _key: int, plans: OpenPlans) -> None:
    from mpi4py import MPI

    # Those two are freed only in MPI_Finalize, when it is too late to communicate.
    if comm not in (MPI.COMM_WORLD, MPI.COMM_SELF):
        plans.comm = comm
        plans.destroy_dropped()
    plans.comm = None


@functools.cache
def _key() -> int:
    from mpi4py import MPI

    return MPI.Comm.Create_keyval(delete_fn=_on_free)


def open_plans(comm: MPI.Comm) -> OpenPlans:
    plans = comm.Get_attr(_key())
    if not isinstance(plans, OpenPlans):
        plans = OpenPlans(comm)
        comm.Set_attr(_key(), plans)
    return plans
