title: A weak reference falls back on an absolute zero, which gets no base relocation
format: pe
rule: resolution.weak-undefined-is-zero
sources:
  main.c: |
    extern void *hook;
    int main(void) { return hook ? 1 : 40; }
  hook.s: |
    .data
    .weak maybe
    .globl hook
    hook: .quad maybe
expect:
  hook.o:
    symbols:
      maybe: {bind: weak, fallback: zero}
  app.exe:
    resolves: {maybe: zero}
    relocations:
      - {symbol: maybe, absent: true}
run: {exit: 40}
