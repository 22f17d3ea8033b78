title: /entry picks where a program starts, and /noentry gives a DLL no entry point
format: pe
rule: pe.structure
runtime: none
sources:
  lib.c: |
    int DllMain(void) { return 0; }
    __declspec(dllexport) int work(void) { return 14; }
  start.c: |
    int work(void);
    int decoy(void) { return 1; }
    int begin(void) { return work(); }
link:
  lib.dll: /dll /noentry lib.o
  app.exe: /entry:begin start.o lib.lib
expect:
  lib.dll:
    header: {entry: none}
  app.exe:
    header: {entry: begin}
run: {exit: 14}
