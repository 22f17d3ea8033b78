title: Under lazy binding, a function that has gone from its library does no harm until it is called
rule: load.symbol
sources:
  kept.c: int kept(void) { return 7; }
  gone.c: int gone(void) { return 1; }
  main.c: |
    int kept(void), gone(void);
    int wanted;
    int main(void) { return wanted ? gone() : kept(); }
link:
  libparts.so: -shared kept.o gone.o
  libless.so: -shared kept.o
  app: -pie -z lazy main.o libparts.so
run:
  replace: {libparts.so: libless.so}
  exit: 7
  binds: {kept: 1, gone: 0}
