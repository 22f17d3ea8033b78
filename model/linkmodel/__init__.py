"""A reference linker and loader: pure, deterministic, and written to be read."""
