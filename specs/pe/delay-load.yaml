title: A delay-loaded slot leads to a stub until the first call, and the helper is visited once
format: pe
rule: pe.delay-load
sources:
  lib.c: |
    __declspec(dllexport) int add(int a, int b, int c, int d) { return a + b + c + d; }
    __declspec(dllexport) int rare(void) { return 1; }
  main.c: |
    __declspec(dllimport) int add(int, int, int, int);
    int rare(void);
    volatile int wanted;
    int work(void) { return add(1, 2, 4, 8); }
    int main(void) { return work() + work() + (wanted ? rare() : 0); }
link:
  lib.dll: /dll lib.o
  app.exe: /delayload:lib.dll main.o lib.lib
expect:
  app.exe:
    needed: []
    imports:
      add: {dll: lib.dll, delayed: true}
run:
  exit: 30
  got:
    - {at: enter work, slots: {add: lazy, rare: lazy}}
    - {at: leave work, slots: {add: lib.dll, rare: lazy}}
  binds: {add: 1, rare: 0}
