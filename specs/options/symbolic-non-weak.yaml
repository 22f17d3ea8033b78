title: -Bsymbolic-non-weak-functions leaves a weak function preemptible
rule: export.symbolic
needs: [-Bsymbolic-non-weak-functions]
sources:
  main.c: |
    int sum(void);
    int firm(void) { return 10; }
    int soft(void) { return 2; }
    int main(void) { return sum(); }
  own.c: |
    int firm(void) { return 40; }
    __attribute__((weak)) int soft(void) { return 1; }
  sum.c: "int firm(void), soft(void); int sum(void) { return firm() + soft(); }"
link:
  libsum.so: -shared -Bsymbolic-non-weak-functions own.o sum.o
  app: -pie -E main.o libsum.so
run:
  exit: 42
