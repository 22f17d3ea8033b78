"""ELF files, read into plain data and written from it."""
