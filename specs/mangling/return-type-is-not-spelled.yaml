title: A plain function's return type is not in its name, so two that differ only there clash
rule: resolution.no-duplicates
sources:
  main.cc: |
    int size() { return 1; }
    int main() { return size(); }
  other.cc: |
    long size() { return 2; }
expect:
  app:
    error: {kind: duplicate, symbol: _Z4sizev}
