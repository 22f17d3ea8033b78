"""The second half of the linker, which turns a plan into an output file. Start at `phases.py`."""
