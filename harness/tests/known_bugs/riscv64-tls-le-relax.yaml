# A relaxed local-exec access allows for a TLS segment that starts off its alignment.
# The options keep out two other faults: a hole in GNU ld's RELRO, and mold's sizes of functions.
cpu: riscv64
rules: [relocation.tls]
has_bug: [lld-19, lld-22]
is_right: [bfd-2.40, mold-1.10]
prepare:
  - riscv64-linux-gnu-gcc -O1 -c main.c
link: riscv64-linux-gnu-gcc main.o -s -Wl,-z,norelro
sources:
  main.c: |2
    __thread int seeded = 71;
    __thread char wide[8] __attribute__((aligned(16384)));
    int main(void) { char *volatile pointer = wide; return seeded + *pointer; }
