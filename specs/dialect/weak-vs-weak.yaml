title: One of two weak definitions serves
rule: resolution.weak-vs-weak
sources:
  main.c: |
    int level(void);
    int main(void) { return level(); }
  first.c: |
    __attribute__((weak)) int level(void) { return 11; }
  last.c: |
    __attribute__((weak)) int level(void) { return 22; }
when:
  - dialect: {weak-vs-weak: first}
    run: {exit: 11}
  - dialect: {weak-vs-weak: last}
    run: {exit: 22}
