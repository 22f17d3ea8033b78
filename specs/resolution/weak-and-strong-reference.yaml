title: One strong reference makes a name required, however many others are weak
rule: resolution.no-undefined
sources:
  main.c: |
    __attribute__((weak)) int hook(void);
    int main(void) { return hook ? hook() : 0; }
  other.c: |
    int hook(void);
    int other(void) { return hook(); }
expect:
  app:
    error: {kind: undefined, symbol: hook}
