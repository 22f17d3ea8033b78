"""A reference linker and loader: pure, deterministic, and written to be read.

docs/reading-the-model.md gives the order in which to read it.
"""

__version__ = "0.1.0"
