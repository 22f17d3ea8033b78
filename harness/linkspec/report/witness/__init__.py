"""Witnesses: what a shell script can test, without linkspec, to tell whether a fault is there."""
