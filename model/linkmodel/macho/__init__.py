"""Mach-O: its files as plain data, what a link of them must mean, and what dyld does."""
