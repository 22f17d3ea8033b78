title: Of an archive and a dylib with one name, the first serves it
format: macho
rule: archive.first-wins
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  fixed.c: "int pick(void) { return 1; }"
  shared.c: "int pick(void) { return 2; }"
matrix:
  - archive: {FILES: libfixed.a libshared.dylib, WINNER: libfixed.a(fixed.o), STATUS: "1"}
    dylib: {FILES: libshared.dylib libfixed.a, WINNER: libshared.dylib, STATUS: "2"}
link:
  libfixed.a: fixed.o
  libshared.dylib: -dylib shared.o
  app: main.o FILES
expect:
  app: {resolves: {_pick: WINNER}}
run: {exit: STATUS}
