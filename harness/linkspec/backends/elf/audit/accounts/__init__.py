"""Accounts for the bytes of the inputs, the GOT, the PLT and the dynamic relocations."""
