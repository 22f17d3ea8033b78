"""What the loaders do on i386 alone."""

from linkmodel.arch.i386 import R
from linkmodel.arch.loading import Loading

LOADING = Loading(
    first_base=0x5655_5000,
    own_pages=0xF000_0000,
    field_types=dict.fromkeys(("glibc", "musl"), frozenset({R.PC32})),
    unmodelled_types=frozenset({R.SIZE32}),
    negated_tp_offset=R.TLS_TPOFF32,
)
