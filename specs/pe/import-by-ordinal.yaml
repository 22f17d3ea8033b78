title: A NONAME export is imported by its ordinal, and its name is in neither image
format: pe
rule: pe.export-ordinal
sources:
  lib.c: |
    int secret(void) { return 9; }
    int open(void) { return 20; }
  lib.def: |
    LIBRARY vault
    EXPORTS
      secret @7 NONAME
      open @3
  main.c: |
    __declspec(dllimport) int secret(void);
    int open(void);
    int main(void) { return secret() + open(); }
link:
  vault.dll: /dll /def:lib.def lib.o
  app.exe: main.o vault.lib
expect:
  vault.dll:
    exports:
      secret: {ordinal: 7, noname: true}
      open: {ordinal: 3, noname: false}
  app.exe:
    imports:
      secret: {dll: vault.dll, ordinal: 7}
run:
  exit: 29
  got:
    - {at: enter main, slots: {secret: vault.dll, open: vault.dll}}
