title: A use of an undefined name that survives LTO is refused
rule: resolution.no-undefined
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
sources:
  main.c: "int missing(void); int main(void) { return missing(); }"
expect:
  app: {error: {kind: undefined, symbol: missing}}
