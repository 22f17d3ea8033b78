title: A COMDAT section that allows no duplicates clashes like any definition
format: pe
rule: resolution.no-duplicates
sources:
  main.c: |
    extern int table;
    int main(void) { return table; }
  one.s: |
    .section .data$table, "dw"
    .linkonce one_only
    .globl table
    table: .long 1
  two.s: |
    .section .data$table, "dw"
    .linkonce one_only
    .globl table
    table: .long 1
expect:
  one.o:
    symbols:
      table: {comdat: noduplicates}
  app.exe:
    error: {kind: duplicate, symbol: table}
