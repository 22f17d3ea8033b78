title: Without dllimport a call reaches a thunk, whose address is not the function's
format: pe
rule: pe.import
sources:
  lib.c: |
    __declspec(dllexport) int greet(void) { return 6; }
    __declspec(dllexport) void *own_view(void) { return greet; }
  main.c: |
    int greet(void);
    void *own_view(void);
    void *volatile our_view = greet;
    int main(void) { return greet() + 10 * (own_view() != our_view); }
link:
  greet.dll: /dll lib.o
  app.exe: main.o greet.lib
expect:
  app.exe:
    resolves: {greet: greet.dll}
run: {exit: 16}
