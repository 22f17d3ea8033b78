"""The output of `-r`."""
