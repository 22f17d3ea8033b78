title: A member that initialises a COMMON name may or may not be taken
rule: archive.common
cflags: -fcommon
sources:
  main.c: |
    int level;
    int main(void) { return level + 1; }
  level.c: |
    int level = 30;
link:
  liblevel.a: level.o
  app: main.o liblevel.a
when:
  - dialect: {common-vs-archive: member}
    expect: {app: {members: [liblevel.a(level.o)]}}
    run: {exit: 31}
  - dialect: {common-vs-archive: common}
    expect: {app: {members: []}}
    run: {exit: 1}
