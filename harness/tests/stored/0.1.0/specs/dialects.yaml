title: An outcome for each dialect
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  pick.c: "int pick(void) { return 8; }"
link:
  libpick.a: pick.o
  app: libpick.a main.o
when:
  - dialect: {archive-search: earlier}
    expect: {app: {error: {kind: undefined, symbol: pick}}}
  - dialect: {archive-search: all}
    run: {exit: 8}
