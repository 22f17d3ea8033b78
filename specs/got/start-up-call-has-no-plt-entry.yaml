title: The C library's start-up routine is called through the GOT, and is never bound lazily
rule: got.slot
arch: [x86_64]
runtime: libc
sources:
  main.c: |
    int main(void) { return 2; }
link:
  app: -pie -z lazy main.o
expect:
  app:
    relocations:
      - {type: R_X86_64_GLOB_DAT, symbol: __libc_start_main}
run:
  exit: 2
  binds: {__libc_start_main: 0}
