"""Checks of relocations, static and dynamic."""
