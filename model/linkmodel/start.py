"""What a command does before its work, so that starting costs little."""

import os
from importlib import import_module

_THREADS = "OPENBLAS_NUM_THREADS"


def import_numpy() -> None:
    """With its BLAS held to one thread. Nothing here multiplies matrices, and the threads would
    spin as they start, which doubles the cost of the import. The environment is left as it was."""
    before = os.environ.get(_THREADS)
    os.environ[_THREADS] = "1"
    try:
        import_module("numpy")
    finally:
        if before is None:
            del os.environ[_THREADS]
        else:
            os.environ[_THREADS] = before
