"""A reference linker and loader: pure, deterministic, and written to be read."""

__version__ = "0.1.0"
