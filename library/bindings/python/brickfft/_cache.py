"""The plans of the functions that follow SciPy, which the extension keeps."""

import os
from collections.abc import Callable

from . import _core

# The operators of PyTorch and JAX keep plans too, once they are imported.
clearers: list[Callable[[], None]] = [_core.clear_cache]


def clear_cache() -> None:
    """Frees the plans that `fftn` and its relatives have kept."""
    for clear in clearers:
        clear()


# A forked child has none of the GPUs that the plans may use.
os.register_at_fork(after_in_child=_core.forget_cache)
