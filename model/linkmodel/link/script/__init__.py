"""What a linker script means.

`matching` and `symbols` make the plan's part of it, which has no addresses: what goes where, and
which names the script defines. `walk` then runs the script with a location counter. The planner
walks to foresee errors, the linker to give addresses, and the audit to check another linker's.
"""
