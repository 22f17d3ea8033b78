title: Without -fcommon, two globals with no initialiser are strong and clash
rule: resolution.no-duplicates
sources:
  main.c: |
    int total[4];
    int main(void) { return total[0]; }
  other.c: |
    int total[4];
expect:
  other.o:
    symbols:
      total: {bind: global, section: .bss}
  app:
    error: {kind: duplicate, symbol: total}
