title: An archive that is named twice under --whole-archive defines its symbols twice
rule: archive.whole-archive
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  part.c: "int level(void) { return 1; }"
link:
  libpart.a: part.o
  app: main.o --whole-archive libpart.a libpart.a --no-whole-archive
expect:
  app:
    error: {kind: duplicate, symbol: level}
