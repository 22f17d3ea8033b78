title: Each file keeps its own static names
format: macho
rule: resolution.local-stays-local
sources:
  main.c: |
    static int level = 1;
    static int get(void) { return level; }
    int other(void);
    int main(void) { return get() + other(); }
  other.c: |
    static int level = 20;
    static int get(void) { return level; }
    int other(void) { return get(); }
expect:
  app: {exports: {_level: false, _get: false}}
run: {exit: 21}
