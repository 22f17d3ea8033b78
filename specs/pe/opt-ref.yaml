title: /opt:ref drops a function that nothing reaches, and keeps one that is exported
format: pe
rule: gc.drops-unreachable
cflags: -ffunction-sections -fno-asynchronous-unwind-tables
sources:
  main.c: |
    int unused(void) { return 0x5a5a5a5a; }
    __declspec(dllexport) int offered(void) { return 0x6b6b6b6b; }
    int used(void) { return 8; }
    int main(void) { return used(); }
link:
  app.exe: /opt:ref main.o
expect:
  app.exe:
    lacks: {hex: 5a 5a 5a 5a}
    contains: {hex: 6b 6b 6b 6b}
run: {exit: 8}
