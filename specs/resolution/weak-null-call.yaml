title: Calling through a weak reference that nothing defines links, and then faults
rule: resolution.weak-undefined-is-zero
sources:
  main.c: |
    __attribute__((weak)) int hook(void);
    /* Through a pointer, as a linker may turn a direct call to nothing into no call at all. */
    int (*volatile pointer)(void) = hook;
    int main(void) { return pointer(); }
run:
  signal: SIGSEGV
