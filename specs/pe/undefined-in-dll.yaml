title: A DLL may not leave a name undefined, as every import must say which DLL has it
format: pe
rule: resolution.no-undefined
sources:
  lib.c: |
    int missing(void);
    __declspec(dllexport) int work(void) { return missing(); }
link:
  work.dll: /dll lib.o
expect:
  work.dll:
    error: {kind: undefined, symbol: missing}
