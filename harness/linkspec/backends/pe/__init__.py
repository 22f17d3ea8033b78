"""Judging links of PE images, made by a linker in the style of link.exe or of GNU ld."""
