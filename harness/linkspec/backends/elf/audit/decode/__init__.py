"""Decoding what a relocated site, a GOT entry or a PLT entry refers to at run time."""
