"""Copying, merging and padding the input sections."""
