"""Recovering the address of each piece, without trusting a symbol table."""
