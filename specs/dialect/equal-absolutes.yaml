title: An absolute symbol that is defined twice with one value may pass as one
rule: resolution.equal-absolutes
sources:
  main.c: |
    extern char limit[];
    char *stored = limit;
    int main(void) { return (long)stored; }
  one.s: |
    .globl limit
    .set limit, 42
    .section .note.GNU-stack,"",%progbits
  two.s: |
    .globl limit
    .set limit, 42
    .section .note.GNU-stack,"",%progbits
when:
  - dialect: {equal-absolutes: accepted}
    run: {exit: 42}
  - dialect: {equal-absolutes: refused}
    expect:
      app:
        error: {kind: duplicate, symbol: limit}
