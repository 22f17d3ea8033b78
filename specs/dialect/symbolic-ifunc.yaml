title: -Bsymbolic-functions may or may not bind an IFUNC
rule: export.symbolic
sources:
  main.c: |
    int level(void) { return 22; }
    int read_level(void);
    int main(void) { return read_level(); }
  level.c: |
    static int chosen(void) { return 11; }
    static int (*choose(void))(void) { return chosen; }
    int level(void) __attribute__((ifunc("choose")));
  reader.c: "int level(void); int read_level(void) { return level(); }"
link:
  liblevel.so: -shared -Bsymbolic-functions level.o reader.o
  app: -pie main.o liblevel.so
when:
  - dialect: {symbolic-ifunc: bound}
    run: {exit: 11}
  - dialect: {symbolic-ifunc: preemptible}
    run: {exit: 22}
