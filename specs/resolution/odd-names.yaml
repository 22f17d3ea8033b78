title: A name is any string of bytes, and names that differ only in case or at the end are apart
rule: object.mangling
cflags: -Wa,--noexecstack
sources:
  main.c: |
    extern int *table[];
    int main(void) { return *table[0] + *table[1] + *table[2] + *table[3]; }
  table.s: |
    .data
    .balign 8
    .globl table
    table: .dc.a "a name", "A name", "a name.2", name
  data.s: |
    .data
    .balign 4
    .globl "a name", "A name", "a name.2", name
    "a name.2": .long 2
    name: .long 1
    "A name": .long 8
    "a name": .long 31
run:
  exit: 42
