"""What the loaders do on RISC-V alone."""

from linkmodel.arch.loading import Loading
from linkmodel.arch.riscv64 import R

LOADING = Loading(
    first_base=0x2A_AAAA_A000,
    own_pages=0x3F_0000_0000,
    unmodelled_types=frozenset({R.TLSDESC}),
    unmodelled_tags={0x70000001: "DT_RISCV_VARIANT_CC"},
    always_reserves=True,
    may_drop_addend=True,
    arrays_only=frozenset({"glibc"}),
)
