"""Works out what a relocated field, a GOT slot or a PLT entry refers to at run time.

`fields` inverts a relocation's formula, and `rewrites` evaluates instructions that the linker
changed. `reading` chooses between them, and gives the value that a site implies for its symbol.
`tracing` follows that value through thunks and the PLT, and compares it with the plan.

A *patch* is a dynamic relocation, and a *stub* is a PLT entry of any form. A *half* is a site that
holds only the high or low bits of a value. See `inputs` for the other terms.
"""
