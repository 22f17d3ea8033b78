title: Under --whole-archive a member that nothing needs can still be a duplicate
rule: archive.whole-archive
sources:
  main.c: "int level = 1; int main(void) { return level; }"
  part.c: "int level = 2;"
link:
  libpart.a: part.o
  app: main.o --whole-archive libpart.a --no-whole-archive
expect:
  app:
    error: {kind: duplicate, symbol: level}
