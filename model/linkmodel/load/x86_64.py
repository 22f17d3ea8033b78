"""What the loaders do on x86-64 alone."""

from linkmodel.arch.x86_64 import R

LINK_MAP_SLOT = 1
RESOLVER_SLOT = 2
"""Words from DT_PLTGOT. The PLT's header pushes the first and jumps through the second."""

FIELD_TYPES = {
    "glibc": frozenset({R.ABS32, R.PC32, R.SIZE32, R.SIZE64}),
    "musl": frozenset({R.PC32}),
}
"""An object's relocations that a loader will apply too, beside the dynamic ones."""

SYSTEM_FOLDERS = {
    "glibc": (
        *("/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu"),
        *("/lib64", "/usr/lib64", "/lib", "/usr/lib"),
    ),
    "musl": (
        *("/lib/x86_64-linux-musl", "/usr/lib/x86_64-linux-musl"),
        *("/lib", "/usr/local/lib", "/usr/lib"),
    ),
}
"""Those of the common distributions. /etc/ld.so.cache and /etc/ld-musl-*.path are not read."""

FIRST_BASE = 0x5555_5555_4000
"""Where Linux puts a position-independent program when it does not randomise."""

TCB_SIZE = 64
"""The thread pointer's own record: its first word points at itself, and 0x28 is the canary."""
