title: A program does not start if a DLL, or a name in it, is missing, though it would never call it
format: pe
rule: load.libraries-at-start
sources:
  lib.c: |
    __declspec(dllexport) int rare(void) { return 1; }
  old.c: |
    __declspec(dllexport) int other(void) { return 2; }
  main.c: |
    int rare(void);
    volatile int wanted;
    int main(void) { return wanted ? rare() : 5; }
link:
  lib.dll: /dll lib.o
  old.dll: /dll old.o
  app.exe: main.o lib.lib
matrix:
  - dll: {FOUND: absent}
    name: {FOUND: old.dll}
run:
  replace: {lib.dll: FOUND}
  exit: 127
