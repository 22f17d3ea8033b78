title: A reference from data to a name that nothing defines stops the link
rule: resolution.no-undefined
sources:
  main.c: |
    extern int missing;
    int *pointer = &missing;
    int main(void) { return 0; }
expect:
  app:
    error: {kind: undefined, symbol: missing}
