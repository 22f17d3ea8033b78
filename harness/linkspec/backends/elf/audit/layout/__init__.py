"""Recovers the address of each piece from the output's bytes, without trusting a symbol table.

Start at `recover.py`. `inputs` and `decode` define the terms.
"""
