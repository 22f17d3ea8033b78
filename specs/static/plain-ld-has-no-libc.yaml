title: The linker adds no C library by itself
rule: resolution.no-undefined
runtime: none
sources:
  main.c: |
    int printf(const char *, ...);
    int main(void) { return printf("%d\n", 1); }
expect:
  app:
    error: {kind: undefined, symbol: printf}
