title: An --as-needed library may or may not serve an object that comes after it
rule: library.as-needed
sources:
  lib.c: "int work(void) { return 9; }"
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  libwork.so: -shared lib.o
  app: --as-needed libwork.so main.o
when:
  - dialect: {as-needed-before-use: dropped}
    expect: {app: {error: {kind: undefined, symbol: work}}}
  - dialect: {as-needed-before-use: kept}
    expect: {app: {needed: [libwork.so]}}
    run: {exit: 9}
