"""The audit of the output of `-r`."""
