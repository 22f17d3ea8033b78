title: /include and /wholearchive take members that nothing refers to
format: pe
rule: archive.whole-archive
sources:
  main.c: |
    int main(void) { return 3; }
  one.c: |
    int one(void) { return 0x11111111; }
  two.c: |
    int two(void) { return 0x22222222; }
link:
  parts.lib: one.o two.o
  some.exe: main.o /include:two parts.lib
  all.exe: main.o /wholearchive:parts.lib
expect:
  some.exe:
    members: [parts.lib(two.o)]
  all.exe:
    members: [parts.lib(one.o), parts.lib(two.o)]
run: {exit: 3}
