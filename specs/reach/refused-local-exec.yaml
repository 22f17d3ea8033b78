title: An offset from the thread pointer cannot be fixed for a library's variable
rule: relocation.needs-pic
matrix:
  - in-library: {link: {out: -shared use.o other.o}}
    from-program: {link: {libother.so: -shared other.o, out: -e reach use.o libother.so}}
runtime: none
sources:
  items.h: {file: items.h}
  use.c: |
    extern __thread int one __attribute__((tls_model("local-exec")));
    int reach(void) { return one; }
  other.S: |
    #include "items.h"
    usual thread_local, .globl
expect:
  out:
    error: {kind: needs-pic}
