"""The audit of an ELF output: checks every byte and relocation against the model's plan.

Start at `output.py`. The steps of an audit, and the packages that take them, are:

1. `inputs` divides the live input sections into pieces.
2. `layout` finds where the linker put each piece, using `decode` to read relocated fields and code.
   For a large link, `bulk` does most of that first.
3. `sites` checks the relocations, and `contents`, `segments`, `tables` and others check the rest.
4. `accounts` and `ownership.py` make sure that every byte of the file was looked at.
"""
