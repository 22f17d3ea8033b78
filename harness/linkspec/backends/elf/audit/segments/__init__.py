"""Checks of the ELF header, the program headers and the dynamic section."""
