"""Checks of the symbol, version, hash, unwind and section tables."""
