title: Two strong definitions in IR are refused
rule: resolution.no-duplicates
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  main.c: "int level = 1; int main(void) { return level; }"
  other.c: "int level = 2;"
expect:
  app: {error: {kind: duplicate, symbol: level}}
