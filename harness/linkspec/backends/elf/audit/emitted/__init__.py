"""Checks the relocations that `--emit-relocs` leaves in a linked file.

Here a *site* is a relocation of an input, and a *record* is one in the output. A *location* is one
number that identifies a place or a target. It is the address or, in a section that is not loaded,
the section's index combined with the offset.
"""
