"""The plans of the functions that follow SciPy, which the extension keeps."""

import os

from . import _core


def clear_cache() -> None:
    """Frees the plans that `fftn` and its relatives have kept."""
    _core.clear_cache()


# A forked child has none of the GPUs that the plans may use.
os.register_at_fork(after_in_child=_core.forget_cache)
