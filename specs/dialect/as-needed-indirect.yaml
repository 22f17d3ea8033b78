title: An --as-needed library may be kept for another library that forgot to list it
rule: library.as-needed
sources:
  main.c: |
    int use(void);
    int main(void) { return use(); }
  use.c: |
    int level(void);
    int use(void) { return level(); }
  level.c: |
    int level(void) { return 7; }
link:
  liblevel.so: -shared level.o
  libuse.so: -shared use.o
  app: main.o --as-needed libuse.so liblevel.so
when:
  - dialect: {as-needed-indirect: kept}
    expect:
      app:
        needed: [libuse.so, liblevel.so]
  - dialect: {as-needed-indirect: dropped}
    expect:
      app:
        needed: [libuse.so]
