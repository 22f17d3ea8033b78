title: "-Bsymbolic-functions binds a library to its own functions, and leaves its variables open"
rule: export.symbolic
needs: [-Bsymbolic-functions]
sources:
  lib.c: |
    int limit = 1;
    int rate(void) { return 2; }
    int sum(void) { return limit + rate(); }
  main.c: |
    int limit = 10, sum(void);
    int rate(void) { return 20; }
    int main(void) { return sum(); }
link:
  libsum.so: -shared -Bsymbolic-functions lib.o
  app: main.o libsum.so
run:
  exit: 12
