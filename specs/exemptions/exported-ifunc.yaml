title: A library calls an IFUNC of a fixed program, which also takes its address
rule: relocation.ifunc
cflags: -fno-pic
sources:
  main.c: |
    static int chosen(void) { return 21; }
    static int (*choose(void))(void) { return chosen; }
    int half(void) __attribute__((ifunc("choose")));
    int (*volatile stored)(void);
    int ask(void);
    int main(void) { stored = half; return stored() + ask(); }
  ask.c: {cflags: -fPIC, text: "int half(void); int ask(void) { return half(); }"}
link:
  libask.so: -shared ask.o
  app: main.o libask.so
expect:
  app:
    exports: {half: true}
