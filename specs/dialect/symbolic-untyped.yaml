title: -Bsymbolic-functions may or may not bind a name that has no type
rule: export.symbolic
sources:
  main.c: |
    int level = 22;
    int read_level(void);
    int main(void) { return read_level(); }
  level.s: |
    .data
    .balign 4
    .globl level
    level: .long 11
    .section .note.GNU-stack,""
  reader.c: |
    extern int level;
    int read_level(void) { return level; }
link:
  liblevel.so: -shared -Bsymbolic-functions level.o reader.o
  app: -pie main.o liblevel.so
when:
  - dialect: {symbolic-untyped: bound}
    run: {exit: 11}
  - dialect: {symbolic-untyped: preemptible}
    run: {exit: 22}
