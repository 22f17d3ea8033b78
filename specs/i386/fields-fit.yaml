title: A field of 32 bits wraps round, and a narrower one takes its last value whole
rule: relocation.value
arch: [i386]
cflags: -Wa,--noexecstack
matrix:
  - word-wraps: {FIELD: .long edge+2, EDGE: "0xffffffff", TYPE: int, VALUE: "1"}
    distance-wraps: {FIELD: .long edge-., EDGE: "0xfff00000", TYPE: unsigned, VALUE: "0xfff00000 - (unsigned)&field"}
    half-top: {FIELD: .short edge, EDGE: "0xffff", TYPE: unsigned short, VALUE: "0xffff"}
    half-by-addend: {FIELD: .short edge-1, EDGE: "0x10000", TYPE: unsigned short, VALUE: "0xffff"}
    byte-top: {FIELD: .byte edge+15, EDGE: "0xf0", TYPE: unsigned char, VALUE: "0xff"}
    half-distance: {FIELD: .short field-0x8000-., EDGE: "0", TYPE: short, VALUE: "-0x8000"}
    byte-distance: {FIELD: .byte field+0x7f-., EDGE: "0", TYPE: signed char, VALUE: "0x7f"}
    size: {FIELD: .long table@SIZE+2, EDGE: "0", TYPE: int, VALUE: "42"}
sources:
  main.c: |
    extern struct __attribute__((packed)) { TYPE value; char after; } field;
    char table[40] = {1};
    int main(void) { return field.value == VALUE ? field.after : 1; }
  field.s: |
    .data
    .weak field
    field: FIELD
    .byte 42
  edge.s: ".globl edge; edge = EDGE"
run:
  exit: 42
