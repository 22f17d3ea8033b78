title: A static PIE has no loader, and relocates itself
rule: relocation.moves-with-base
needs: [--no-dynamic-linker]
runtime: libc
arch: [x86_64, i386, aarch64]  # glibc 2.36 has no start file for it on RISC-V.
sources:
  main.c: |
    int value = 19;
    int *pointer = &value;
    int main(void) { return *pointer; }
link:
  app: -static -pie main.o
expect:
  app:
    header: {type: dyn}
    segments:
      - {type: interp, absent: true}
run:
  exit: 19
