title: A library that cannot be found is an error, even if nothing needs it
rule: link.input-exists
sources:
  main.c: |
    int main(void) { return 0; }
link:
  app: main.o -L. -lnowhere
expect:
  app:
    error: {kind: not-found}
