"""Where sound linkers differ. A first reading of the linker can skip this package.

`dialect.py` lists the choices that a linker is probed for. Wherever the model calls
`dialect("name")`, the first answer in that list is GNU ld's, which `ld.linkspec` follows.
"""
