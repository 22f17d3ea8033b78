"""What the loaders do on AArch64 alone."""

from linkmodel.arch.aarch64 import R
from linkmodel.arch.loading import Loading

LOADING = Loading(
    first_base=0xAAAA_AAAA_A000,
    own_pages=0xFF00_0000_0000,
    unmodelled_types=frozenset({R.ABS32}),
    unmodelled_tags={0x70000005: "DT_AARCH64_VARIANT_PCS"},
    arrays_only=frozenset({"musl"}),
)
