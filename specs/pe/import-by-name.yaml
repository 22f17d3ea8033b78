title: A call to a dllimport function goes through a slot that is filled before the program starts
format: pe
rule: pe.import
sources:
  lib.c: |
    __declspec(dllexport) int greet(void) { return 6; }
    __declspec(dllexport) int unused(void) { return 7; }
  main.c: |
    __declspec(dllimport) int greet(void);
    int main(void) { return greet(); }
link:
  greet.dll: /dll lib.o
  app.exe: main.o greet.lib
expect:
  main.o:
    symbols: {__imp_greet: {section: undefined}, greet: absent}
  app.exe:
    needed: [greet.dll]
    resolves: {__imp_greet: greet.dll}
    imports:
      greet: {dll: greet.dll, name: greet, delayed: false}
      unused: absent
run:
  exit: 6
  got:
    - {at: enter main, slots: {greet: greet.dll}}
  binds: {greet: 0}
