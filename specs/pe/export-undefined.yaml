title: An export that nothing defines is an error
format: pe
rule: pe.export
sources:
  lib.c: |
    int work(void) { return 2; }
link:
  lib.dll: /dll /export:missing lib.o
expect:
  lib.dll:
    error: {kind: undefined, symbol: missing}
