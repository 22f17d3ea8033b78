"""Watching and rebinding the GOT of a running program."""
