title: Two exports cannot have one ordinal
format: pe
rule: pe.export-ordinal
sources:
  lib.c: |
    int one(void) { return 1; }
    int two(void) { return 2; }
link:
  lib.dll: /dll lib.o /export:one,@4 /export:two,@4
expect:
  lib.dll:
    error: {kind: duplicate}
