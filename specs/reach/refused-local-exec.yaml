title: An offset from the thread pointer cannot be fixed for a library's variable
rule: relocation.needs-pic
# On i386 the offset is a whole word, which the loader could patch but for -z text.
matrix:
  - in-library: {link: {out: -shared -z text use.o other.o}}
    from-program: {link: {libother.so: -shared other.o, out: -e reach -z text use.o libother.so}}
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
