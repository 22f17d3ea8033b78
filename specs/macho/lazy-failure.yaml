title: A missing function stops the program at its first call, and with chains at the start
format: macho
rule: macho.lazy-pointer
sources:
  new.c: "int work(void) { return 1; }"
  old.c: "int unrelated(void) { return 2; }"
  main.c: |
    int work(void), puts(const char *);
    int main(void) { puts("started"); return work(); }
matrix:
  - lazy: {SAID: "started\n"}
    chains: {OPTION: -fixup_chains, needs: -fixup_chains, rule: macho.chained-fixups}
link:
  libwork.dylib: -dylib new.o
  libold.dylib: -dylib -install_name libwork.dylib old.o
  app: OPTION main.o libwork.dylib
run:
  replace: {libwork.dylib: libold.dylib}
  signal: SIGABRT
  stdout: SAID
