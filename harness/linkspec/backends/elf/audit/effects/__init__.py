"""Checks the effects of options that ask for something extra, such as `--gdb-index`.

The model's table of options calls these *requests*. `check` maps each one to its check.
"""
