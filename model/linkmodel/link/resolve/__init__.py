"""Decides what a link means: which files take part, what each name refers to and what is kept.

Read `precedence.py`, `extraction/`, `comdat.py`, `liveness.py`, `exports.py` and `versions.py`, in
that order. Each opens with a lesson.
"""
