title: The last distance that fits a branch is scattered over its instruction, whose other bits are left alone
rule: relocation.value
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
matrix:
  - branch-top: {TYPE: R_RISCV_BRANCH, OLD: "0x00b50063", PLACE: field+0xffe, BITS: "0x7eb50fe3"}
    branch-bottom: {TYPE: R_RISCV_BRANCH, OLD: "0x00b50063", PLACE: field-0x1000, BITS: "0x80b50063"}
    jump-top: {TYPE: R_RISCV_JAL, OLD: "0x000000ef", PLACE: field+0xffffe, BITS: "0x7ffff0ef"}
    short-branch-top: {TYPE: R_RISCV_RVC_BRANCH, OLD: "0x0001c101", PLACE: field+0xfe, BITS: "0x0001cd7d"}
    short-jump-bottom: {TYPE: R_RISCV_RVC_JUMP, OLD: "0x0001a001", PLACE: field-0x800, BITS: "0x0001b001"}
    distance-bottom: {TYPE: R_RISCV_32_PCREL, OLD: "0", PLACE: field-0x80000000, BITS: "0x80000000"}
sources:
  main.c: "extern unsigned field; int main(void) { return field == BITS ? 42 : 1; }"
  field.s: |
    .option norelax
    .balign 4
    .weak field
    field: .word OLD
    .reloc field, TYPE, PLACE
run:
  exit: 42
