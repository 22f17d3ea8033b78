title: A section's header records the name, type, flags, size and alignment that its source gave it
rule: object.sections
sources:
  table.s: |
    .section .table, "a", %progbits
    .balign 32
    .globl table
    table: .byte 10, 20, 30
    .section .note.GNU-stack, "", %progbits
  main.c: |
    extern const char table[];
    int main(void) { return (unsigned long)table % 32 ? 1 : table[2]; }
expect:
  table.o:
    sections:
      .table: {type: progbits, flags: A, size: 3, align: 32, contains: {hex: 0a 14 1e}}
run:
  exit: 30
