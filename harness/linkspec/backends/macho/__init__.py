"""Judging Mach-O links: building a spec, auditing the output and running it."""
