title: A weak reference may or may not keep an --as-needed library
rule: library.as-needed
sources:
  lib.c: "int option(void) { return 9; }"
  main.c: |
    __attribute__((weak)) int option(void);
    int main(void) { return option ? option() : 1; }
link:
  liboption.so: -shared lib.o
  app: -pie main.o --as-needed liboption.so
when:
  - dialect: {as-needed-weak: dropped}
    expect: {app: {needed: []}}
    run: {exit: 1}
  - dialect: {as-needed-weak: kept}
    expect: {app: {needed: [liboption.so]}}
    run: {exit: 9}
