"""Readers and writers of ELF files and of their tables."""
