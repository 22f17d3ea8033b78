title: A member that initialises a COMMON name may or may not be taken
rule: archive.common
cflags: -fcommon
sources:
  main.c: |
    int level;
    int main(void) { return 40 + level; }
  level.c: |
    int level = 2;
link:
  liblevel.a: level.o
  app: main.o liblevel.a
when:
  - dialect: {common-vs-archive: member}
    run: {exit: 42}
  - dialect: {common-vs-archive: common}
    run: {exit: 40}
