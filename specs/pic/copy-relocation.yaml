title: A library's variable that the program reaches directly is copied, and the library uses the copy
rule: relocation.copy
sources:
  lib.c: |
    int scores[3] = {1, 2, 30};
    int sum(void) { return scores[0] + scores[1] + scores[2]; }
  main.c: |
    extern int scores[3];
    int sum(void);
    int main(void) { scores[0] = 10; return sum(); }
link:
  libscores.so: -shared lib.o
  app: main.o libscores.so
expect:
  app:
    resolves: {scores: libscores.so}
    relocations:
      - {type: copy, symbol: scores}
    exports: {scores: true}
run:
  exit: 42
  got:
    - {at: enter main, of: libscores.so, slots: {scores: app}}
