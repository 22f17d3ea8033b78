title: --defsym puts a name at a distance from another
rule: resolution.defsym
needs: [--defsym=chosen=table+8]  # mold's manual allows only a number or a name.
matrix:
  - after: {VALUE: table+8, run: {exit: 30}}
    before: {VALUE: last-8, run: {exit: 20}}
sources:
  main.c: "extern int chosen; int main(void) { return chosen; }"
  table.s: |
    .data
    .globl table, last
    .balign 4
    table: .long 10, 20, 30
    last: .long 40
cflags: -Wa,--noexecstack
link:
  app: --defsym=chosen=VALUE main.o table.o
