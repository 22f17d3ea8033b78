title: The GOT is loaded as data, the PLT as code, and the GOT is read-only after start-up
rule: structure.relro
arch: [x86_64, i386, aarch64]  # On RISC-V the GOT may be kept with the small data.
sources:
  lib.c: |
    extern int limit;
    int rate(void);
    int sum(void) { return limit + rate(); }
  main.c: |
    int limit = 2, sum(void);
    int rate(void) { return 30; }
    int main(void) { return sum(); }
link:
  libsum.so: -shared -z relro -z lazy lib.o
  app: main.o libsum.so
expect:
  libsum.so:
    segments:
      - {holds: .got, flags: RW}
      - {type: gnu_relro, holds: .got}
      - {holds: .plt, flags: RX}
run:
  exit: 32
