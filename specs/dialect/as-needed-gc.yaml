title: A reference from collected code may or may not keep an --as-needed library
rule: library.as-needed
cflags: -ffunction-sections
sources:
  main.c: |
    int level(void);
    int unused(void) { return level(); }
    int main(void) { return 0; }
  level.c: |
    int level(void) { return 7; }
link:
  liblevel.so: -shared level.o
  app: -pie --gc-sections main.o --as-needed liblevel.so
when:
  - dialect: {as-needed-gc: kept}
    expect:
      app:
        needed: [liblevel.so]
  - dialect: {as-needed-gc: dropped}
    expect:
      app:
        needed: []
