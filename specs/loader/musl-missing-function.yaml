title: musl refuses a program whose library lacks a function, even one that is never called
rule: load.symbol
loader: musl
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
  exit: 127
