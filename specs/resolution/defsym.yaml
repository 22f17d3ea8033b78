title: "--defsym defines a name as a number, or as another name"
rule: resolution.defsym
sources:
  main.c: |
    extern char version[];
    int alias(void);
    int real(void) { return 40; }
    int main(void) { return alias() + (long)version; }
link:
  app: --defsym=version=2 --defsym=alias=real main.o
run:
  exit: 42
