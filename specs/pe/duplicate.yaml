title: Two definitions of one name are an error
format: pe
rule: resolution.no-duplicates
sources:
  main.c: |
    int level(void) { return 1; }
    int main(void) { return level(); }
  other.c: |
    int level(void) { return 2; }
expect:
  app.exe:
    error: {kind: duplicate, symbol: level}
