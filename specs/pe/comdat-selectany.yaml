title: A variable that is marked selectany may be defined in many objects
format: pe
rule: comdat.one-group-kept
sources:
  main.c: |
    __declspec(selectany) int shared = 20;
    void raise_it(void);
    int main(void) { raise_it(); return shared; }
  other.c: |
    __declspec(selectany) int shared = 20;
    void raise_it(void) { shared += 5; }
expect:
  app.exe:
    resolves: {shared: main.o}
run: {exit: 25}
