title: A file's own weak definition meets its reference, so a strong one in an archive is not taken
rule: archive.needed-member
sources:
  main.c: |
    __attribute__((weak)) int level(void) { return 11; }
    int main(void) { return level(); }
  strong.c: |
    int level(void) { return 22; }
link:
  libstrong.a: strong.o
  app: main.o libstrong.a
expect:
  app:
    members: []
    resolves: {level: main.o}
run:
  exit: 11
