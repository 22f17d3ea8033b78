title: One absolute symbol, defined twice with one value, may or may not be a duplicate
rule: resolution.equal-absolutes
sources:
  main.c: |
    extern char slots[];
    int main(void) { return (long)slots; }
  one.s: &slots |
    .globl slots
    slots = 12
    .section .note.GNU-stack, "", @progbits
  two.s: *slots
when:
  - dialect: {equal-absolutes: accepted}
    run: {exit: 12}
  - dialect: {equal-absolutes: refused}
    expect: {app: {error: {kind: duplicate, symbol: slots}}}
