title: Without -fcommon, two globals with no initialiser are strong and clash
rule: resolution.no-duplicates
sources:
  main.c: |
    int total;
    int main(void) { return total; }
  other.c: |
    int total;
expect:
  other.o:
    symbols:
      total: {bind: global, section: .bss}
  app:
    error: {kind: duplicate, symbol: total}
