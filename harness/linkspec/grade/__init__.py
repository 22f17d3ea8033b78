"""Grading submitted linkers by a rubric."""
