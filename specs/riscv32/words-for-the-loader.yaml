title: The loader is left words of four bytes, for pointers and for each model of TLS
rule: relocation.tls
arch: [riscv32]
sources:
  lib.c: |
    extern int imported, function(void);
    extern __thread int general;
    extern __thread int initial __attribute__((tls_model("initial-exec")));
    int *pointer = &imported;
    int sum(void) { return general + initial + function(); }
link:
  libsum.so: -shared lib.o
expect:
  libsum.so:
    relocations:
      - {type: R_RISCV_32, symbol: imported}
      - {type: R_RISCV_JUMP_SLOT, symbol: function}
      - {type: R_RISCV_TLS_DTPMOD32, symbol: general}
      - {type: R_RISCV_TLS_DTPREL32, symbol: general}
      - {type: R_RISCV_TLS_TPREL32, symbol: initial}
