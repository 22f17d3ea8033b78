title: A file's call to its own weak function goes to another file's strong one
rule: resolution.strong-beats-weak
sources:
  main.c: |
    __attribute__((weak)) int hook(void) { return 1; }
    int (*pointer)(void) = hook;
    int main(void) { return hook() + pointer(); }
  hook.c: |
    int hook(void) { return 20; }
expect:
  app:
    resolves: {hook: hook.o}
run:
  exit: 40
