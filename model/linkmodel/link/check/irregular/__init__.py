"""Inputs that the model can read, but that are malformed or unlike any that a compiler writes.

The plan takes each input at its word. It does not ask whether a symbol table is sorted as the gABI
demands, or whether a TLS relocation is on the instruction for which the psABI defines it. A real
linker may ask, and refuse. Or it may take the input in another way than the model did.

So before a linker is blamed, the inputs are scrutinised. What is irregular becomes one or two of:

    a permitted error   The meaning is clear. A linker may refuse, and otherwise must get it right.
    a violation         It breaks a rule of an ABI or a manual, so a refusal is right.
    an unknown          The meaning is open. A finding about those sections or names is not blamed.

`find` calls the checks. The model's own linker makes none of them.
"""
