"""Checks an output against its linker script. Start with `check`."""
