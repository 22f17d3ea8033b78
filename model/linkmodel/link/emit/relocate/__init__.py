"""Scanning and applying relocations, with the GOT and PLT entries that they need."""
