title: A library reaches one variable by two models, and each needs GOT slots of its own kind
rule: relocation.tls
runtime: libc
matrix:
  - general-first: {OBJECTS: general.o initial.o}
    initial-first: {OBJECTS: initial.o general.o}
sources:
  general.c: |
    __thread int depth __attribute__((tls_model("global-dynamic"))) = 40;
    void deepen(void) { depth += 2; }
  initial.c: |
    extern __thread int depth __attribute__((tls_model("initial-exec")));
    int measure(void) { return depth; }
  main.c: "void deepen(void); int measure(void); int main(void) { deepen(); return measure(); }"
link:
  libdepth.so: -shared OBJECTS
  app: main.o libdepth.so
run:
  exit: 42
