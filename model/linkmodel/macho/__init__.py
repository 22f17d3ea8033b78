"""Mach-O, the format of macOS: reading its files, planning a link, and loading as dyld does."""
