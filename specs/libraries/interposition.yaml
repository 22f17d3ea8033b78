title: A library's call to its own exported function goes to the program's definition
rule: export.preemptible
sources:
  lib.c: |
    int rate(void) { return 1; }
    __attribute__((visibility("hidden"))) int base(void) { return 40; }
    int total(void) { return base() + rate(); }
  main.c: |
    int total(void);
    int rate(void) { return 7; }
    int main(void) { return total(); }
link:
  libsum.so: -shared -z now lib.o
  app: -pie main.o libsum.so
expect:
  libsum.so:
    exports: {total: true, rate: true, base: false}
  app:
    exports: {rate: true}
run:
  exit: 47
  got:
    - at: enter main
      of: libsum.so
      slots: {rate: app}
