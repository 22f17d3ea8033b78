title: C++ has no COMMON symbols, so two globals with no initialiser clash even under -fcommon
rule: resolution.no-duplicates
cflags: -fcommon
sources:
  main.cc: |
    int total;
    int main() { return total; }
  other.cc: |
    int total;
expect:
  other.o:
    symbols:
      total: {bind: global, section: .bss}
  app:
    error: {kind: duplicate, symbol: total}
