title: Of two weak definitions, the order decides and not the size
rule: resolution.weak-vs-weak
sources:
  main.c: |
    extern int table[];
    int main(void) { return table[0]; }
  small.c: |
    __attribute__((weak)) int table[1] = {1};
  large.c: |
    __attribute__((weak)) int table[64] = {2};
  last.c: |
    __attribute__((weak)) int table[2] = {3};
when:
  - dialect: {weak-vs-weak: first}
    expect: {app: {resolves: {table: small.o}}}
    run: {exit: 1}
  - dialect: {weak-vs-weak: last}
    expect: {app: {resolves: {table: last.o}}}
    run: {exit: 3}
