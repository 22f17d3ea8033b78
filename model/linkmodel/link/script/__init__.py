"""What a linker script means.

A script answers two questions. Which inputs go to which output section, and which names does it
define? `planning` decides that with no addresses. Where does everything lie? `walk` decides that,
by running the script from top to bottom with a location counter. The planner walks to foresee
errors, the linker to give addresses, and the audit to check those of another linker.
"""
