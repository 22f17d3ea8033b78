title: An --as-needed library may or may not serve an object that comes after it
rule: library.as-needed
sources:
  main.c: |
    int level(void);
    int main(void) { return level(); }
  level.c: |
    int level(void) { return 7; }
link:
  liblevel.so: -shared level.o
  app: --as-needed liblevel.so main.o
when:
  - dialect: {as-needed-before-use: dropped}
    expect:
      app:
        error: {kind: undefined, symbol: level}
  - dialect: {as-needed-before-use: kept}
    run: {exit: 7}
