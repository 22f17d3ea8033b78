"""Inputs that the model can read, but that are malformed or unlike any that a compiler writes.

The planner trusts its inputs. It does not check whether a symbol table is sorted as the gABI
demands, or whether a TLS relocation is on the instruction for which the psABI defines it. A real
linker may check that and refuse the link, or may interpret the input differently from the model.

So before a linker is blamed, the inputs are scrutinised. What is irregular becomes either:

    a permitted error   The meaning is clear. A linker may refuse, and otherwise must get it right.
    an unknown          The meaning is unclear. A finding in those sections or names is not blamed.

`find` runs the checks. `ld.linkspec` runs none of them.
"""
