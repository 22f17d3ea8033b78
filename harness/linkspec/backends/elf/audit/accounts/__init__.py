"""Accounts for the bytes of the input sections, the GOT, the PLT and the dynamic relocations.

`routes` finds the GOT slots, PLT entries and thunks that are in use. `inputs`, `linkage` and
`relocation_tables` check what is in use and mark its bytes. `leftovers` explains the rest.
"""
