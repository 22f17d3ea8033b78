title: A DLL exports only what dllexport, /export or a .def file asks for
format: pe
rule: pe.export
sources:
  lib.c: |
    __declspec(dllexport) int marked(void) { return 1; }
    int optioned(void) { return 2; }
    int listed(void) { return 4; }
    int kept_back(void) { return 8; }
  lib.def: |
    EXPORTS
      listed
  main.c: |
    int marked(void), optioned(void), listed(void);
    int main(void) { return marked() + optioned() + listed(); }
link:
  lib.dll: /dll /def:lib.def /export:optioned lib.o
  app.exe: main.o lib.lib
expect:
  lib.dll:
    header: {type: dll}
    exports: {marked: true, optioned: true, listed: true, kept_back: false}
run: {exit: 7}
