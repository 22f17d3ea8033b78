title: A static PIE has no loader, and relocates itself
rule: relocation.moves-with-base
needs: [--no-dynamic-linker]
runtime: libc
# glibc 2.36 has no start file for it on RISC-V. That for i386 reads `main` from the GOT before
# anything is relocated, and so works only with a linker that relaxes the load, which none must.
arch: [x86_64, aarch64]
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
