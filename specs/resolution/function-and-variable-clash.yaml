title: Names have no types, so a function and a variable of one name clash
rule: resolution.no-duplicates
sources:
  main.c: |
    int status(void) { return 0; }
    int main(void) { return status(); }
  other.c: |
    int status = 1;
expect:
  app:
    error: {kind: duplicate, symbol: status}
