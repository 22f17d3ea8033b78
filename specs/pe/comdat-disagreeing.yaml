title: COMDAT sections that must have one size, and do not, are an error
format: pe
rule: pe.comdat-selection
sources:
  main.c: |
    extern int table;
    int main(void) { return table; }
  small.s: |
    .section .data$table, "dw"
    .linkonce same_size
    .globl table
    table: .fill 16, 1, 1
  large.s: |
    .section .data$table, "dw"
    .linkonce same_size
    .globl table
    table: .fill 64, 1, 1
expect:
  app.exe:
    error: {kind: duplicate, symbol: table}
