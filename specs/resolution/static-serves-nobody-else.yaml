title: A static function does not meet another file's reference
rule: resolution.local-stays-local
sources:
  main.c: |
    int helper(void);
    int main(void) { return helper(); }
  other.c: |
    static int helper(void) { return 1; }
    int use(void) { return helper(); }
expect:
  app:
    error: {kind: undefined, symbol: helper}
