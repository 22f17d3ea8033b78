"""Imports NumPy in a way that keeps a command's start-up short."""

import os
from importlib import import_module

_THREADS = "OPENBLAS_NUM_THREADS"


def import_numpy() -> None:
    """Imports NumPy with its BLAS library limited to one thread, and restores the environment.

    Nothing here multiplies matrices, and starting the threads would double the cost of the
    import."""
    before = os.environ.get(_THREADS)
    os.environ[_THREADS] = "1"
    try:
        import_module("numpy")
    finally:
        if before is None:
            del os.environ[_THREADS]
        else:
            os.environ[_THREADS] = before
