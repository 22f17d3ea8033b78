title: -dead_strip drops single functions, and keeps those that are marked as used
format: macho
rule: gc.drops-unreachable
sources:
  main.c: |
    int puts(const char *);
    int dead(void) { return puts("never said"); }
    __attribute__((used)) static int marked(void) { return puts("kept anyway"); }
    int live(void) { return 3; }
    int main(void) { return live(); }
link:
  app: -dead_strip main.o
expect:
  app: {symbols: {_dead: absent}, lacks: never said, contains: kept anyway}
run: {exit: 3}
