"""Captures the links that a build makes, and judges each from a snapshot of its files.

A shim is a small program that runs in place of the linker. It copies the link's inputs, runs the
real linker, and copies the output. Those copies are the link's snapshot.
"""
