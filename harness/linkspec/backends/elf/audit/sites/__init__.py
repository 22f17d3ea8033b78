"""Checks the static and dynamic relocations, and the addresses in headers and unwind tables,
against the recovered layout."""
