"""The records that `--emit-relocs` leaves in a linked file.

A *location* is one number for a place or a target: its address, or for a section that is not
loaded, its index and the offset in it.
"""
