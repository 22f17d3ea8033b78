title: The last value that fits a field is stored whole, and the bytes beside it are left alone
rule: relocation.value
arch: [x86_64]
cflags: -Wa,--noexecstack
matrix:
  - unsigned-top: {TYPE: R_X86_64_32, SYMBOL: edge, EDGE: "0xffffffff", FIELD: unsigned, VALUE: "0xffffffff"}
    unsigned-by-addend: {TYPE: R_X86_64_32, SYMBOL: edge-1, EDGE: "0x100000000", FIELD: unsigned, VALUE: "0xffffffff"}
    signed-top: {TYPE: R_X86_64_32S, SYMBOL: edge, EDGE: "0x7fffffff", FIELD: int, VALUE: "0x7fffffff"}
    signed-bottom: {TYPE: R_X86_64_32S, SYMBOL: edge, EDGE: "-0x80000000", FIELD: int, VALUE: "-0x80000000L"}
    half-top: {TYPE: R_X86_64_16, SYMBOL: edge, EDGE: "0xffff", FIELD: unsigned short, VALUE: "0xffff"}
    byte-top: {TYPE: R_X86_64_8, SYMBOL: edge, EDGE: "0xff", FIELD: unsigned char, VALUE: "0xff"}
    word-wraps: {TYPE: R_X86_64_64, SYMBOL: edge+2, EDGE: "-1", FIELD: long, VALUE: "1"}
    distance-top: {TYPE: R_X86_64_PC32, SYMBOL: field+0x7fffffff, EDGE: "0", FIELD: int, VALUE: "0x7fffffff"}
    distance-bottom: {TYPE: R_X86_64_PC32, SYMBOL: field-0x80000000, EDGE: "0", FIELD: int, VALUE: "-0x80000000L"}
    half-distance-bottom: {TYPE: R_X86_64_PC16, SYMBOL: field-0x8000, EDGE: "0", FIELD: short, VALUE: "-0x8000"}
    byte-distance-top: {TYPE: R_X86_64_PC8, SYMBOL: field+0x7f, EDGE: "0", FIELD: signed char, VALUE: "0x7f"}
sources:
  main.c: |
    extern struct __attribute__((packed)) { FIELD value; char after; } field;
    int main(void) { return field.value == VALUE ? field.after : 1; }
  field.s: |
    .data
    .weak field
    .globl edge
    field: .fill 9, 1, 42
    .reloc field, TYPE, SYMBOL
  edge.s: |
    .globl edge
    edge = EDGE
run:
  exit: 42
