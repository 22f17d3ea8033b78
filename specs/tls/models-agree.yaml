title: Files that were compiled for different TLS models reach one variable in a static program
rule: relocation.tls
runtime: libc
sources:
  main.c: |
    __thread int depth = 42;
    int *general(void), *initial(void);
    int main(void) { return general() == &depth && initial() == &depth ? depth : 1; }
  general.c: {cflags: -fPIC, text: "extern __thread int depth; int *general(void) { return &depth; }"}
  initial.c: "extern __thread int depth; int *initial(void) { return &depth; }"
link:
  app: -static main.o general.o initial.o
run:
  exit: 42
