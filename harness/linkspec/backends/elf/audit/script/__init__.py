"""Checks of an output against its linker script."""
