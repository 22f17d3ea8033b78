title: A program's TLS descriptor sequences yield their variables' offsets, however they are relaxed
rule: relocation.tls
arch: [riscv64]
needs_cflags: -mtls-dialect=desc
cflags: -O1 -fPIC
runtime: libc
matrix:
  - own: {link: {app: main.o far.o}}
    imported: {link: {libfar.so: -shared far.o, app: main.o libfar.so}}
sources:
  main.c: |
    extern __thread int far;
    __thread int near = 2;
    __thread char gap[5000] = {1};
    __thread int last = 10;
    int main(void) { return near + far + last; }
  far.c: "__thread int far = 30;"
run:
  exit: 42
