title: Section headers give each output section its type, flags and alignment
rule: table.sections
cflags: -Wa,--noexecstack
sources:
  main.c: "int main(void) { return 0; }"
  parts.s: |
    .section .my_data, "aw", %progbits; .balign 64; .long 1, 2, 3
    .section .my_zeros, "aw", %nobits; .zero 100
    .section .my_remarks, "", %progbits; .ascii "not loaded"
expect:
  app:
    sections:
      .my_data: {type: progbits, flags: WA, size: 12, align: 64}
      .my_zeros: {flags: WA, size: 100}
      .my_remarks: {contains: not loaded}
