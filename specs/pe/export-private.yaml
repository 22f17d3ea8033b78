title: A PRIVATE export is left out of the import library, and found by GetProcAddress
format: pe
rule: pe.import-library
sources:
  lib.c: |
    int open(void) { return 1; }
    int plugin(void) { return 44; }
  lib.def: |
    EXPORTS
      open
      plugin PRIVATE
  main.c: |
    void *LoadLibraryA(const char *), *GetProcAddress(void *, const char *);
    int main(void) {
      int (*plugin)(void) = GetProcAddress(LoadLibraryA("LIB"), "plugin");
      return plugin();
    }
link:
  lib.dll: /dll /def:lib.def lib.o
  app.exe: main.o lib.lib
expect:
  lib.dll:
    exports: {plugin: true}
  lib.lib:
    symbols: {__imp_open: present, __imp_plugin: absent}
  app.exe:
    needed: []
run: {exit: 44}
