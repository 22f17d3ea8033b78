title: C++ has no COMMON symbols, so two globals with no initialiser clash even under -fcommon
rule: resolution.no-duplicates
cflags: -fcommon
sources:
  main.cc: |
    int total[4];
    int main() { return total[0]; }
  other.cc: |
    int total[4];
expect:
  other.o:
    symbols:
      total: {bind: global, section: .bss}
  app:
    error: {kind: duplicate, symbol: total}
