title: A static library gives the members that are called for, and those that they call for
format: pe
rule: archive.needed-member
sources:
  main.c: |
    int first(void);
    int main(void) { return first(); }
  second.c: |
    int second(void) { return 17; }
  first.c: |
    int second(void);
    int first(void) { return second() + 2; }
  idle.c: |
    int idle(void) { return 0x5a5a5a5a; }
link:
  parts.lib: second.o first.o idle.o
  app.exe: main.o parts.lib
expect:
  app.exe:
    members: [parts.lib(first.o), parts.lib(second.o)]
    resolves: {second: parts.lib(second.o)}
run: {exit: 19}
