title: A weak reference may or may not keep an --as-needed library
rule: library.as-needed
sources:
  main.c: |
    __attribute__((weak)) int level(void);
    int main(void) { return level ? level() : 0; }
  level.c: |
    int level(void) { return 7; }
link:
  liblevel.so: -shared level.o
  app: -pie main.o --as-needed liblevel.so
when:
  - dialect: {as-needed-weak: dropped}
    expect:
      app:
        needed: []
  - dialect: {as-needed-weak: kept}
    expect:
      app:
        needed: [liblevel.so]
