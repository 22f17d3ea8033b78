title: The last value that fits an instruction's field is stored, and its other bits are left alone
rule: relocation.value
arch: [aarch64]
cflags: -Wa,--noexecstack
matrix:
  - move-top: {FIELD: "movz x0, :abs_g0:edge", EDGE: "0xffff", BITS: "0xd29fffe0"}
    move-second-top: {FIELD: "movz x0, :abs_g1:edge", EDGE: "0xffffffff", BITS: "0xd2bfffe0"}
    signed-move-bottom: {FIELD: "movz x0, :abs_g0_s:edge", EDGE: "-0x10000", BITS: "0x929fffe0"}
    signed-move-top: {FIELD: "movn x0, :abs_g0_s:edge", EDGE: "0xffff", BITS: "0xd29fffe0"}
    address-top: {FIELD: "adr x0, field+0xfffff", EDGE: "0", BITS: "0x707fffe0"}
    address-bottom: {FIELD: "adr x0, field-0x100000", EDGE: "0", BITS: "0x10800000"}
    page-top: {FIELD: "adrp x0, field+0xfffff000", EDGE: "0", BITS: "0xf07fffe0"}
    literal-top: {FIELD: "ldr x0, field+0xffffc", EDGE: "0", BITS: "0x587fffe0"}
    condition-bottom: {FIELD: "b.ne field-0x100000", EDGE: "0", BITS: "0x54800001"}
    test-top: {FIELD: "tbz w0, 1, field+0x7ffc", EDGE: "0", BITS: "0x360bffe0"}
    word-top: {FIELD: ".word edge", EDGE: "0xffffffff", BITS: "0xffffffff"}
    distance-bottom: {FIELD: ".word field-0x80000000-.", EDGE: "0", BITS: "0x80000000"}
    half-top: {FIELD: ".short edge, 0x1234", EDGE: "0xffff", BITS: "0x1234ffff"}
sources:
  main.c: "extern unsigned field; int main(void) { return field == BITS ? 42 : 1; }"
  field.s: |
    .balign 4
    .weak field
    field: FIELD
  edge.s: ".globl edge; edge = EDGE"
run:
  exit: 42
