"""What the loaders do on x86-64 alone."""

from linkmodel.arch.loading import Loading
from linkmodel.arch.x86_64 import R

LOADING = Loading(
    first_base=0x5555_5555_4000,
    own_pages=0x7F00_0000_0000,
    field_types={
        "glibc": frozenset({R.ABS32, R.PC32, R.SIZE32, R.SIZE64}),
        "musl": frozenset({R.PC32}),
    },
)
