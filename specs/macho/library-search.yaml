title: -l prefers a dylib to an archive in the same folder
format: macho
rule: link.library-search
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  fixed.c: "int pick(void) { return 1; }"
  shared.c: "int pick(void) { return 2; }"
link:
  libpick.a: fixed.o
  libpick.dylib: -dylib shared.o
  app: main.o -L. -lpick
expect:
  app: {needed: [libpick.dylib]}
run: {exit: 2}
