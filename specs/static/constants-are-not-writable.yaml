title: Variables are loaded writable, and writing to a constant faults
rule: layout.permissions
sources:
  main.c: |
    const int limit[4] = {5}; // A smaller one may be kept with the small data.
    int count = 1;
    int main(void) { *(volatile int *)limit = ++count; return 0; }
expect:
  app:
    segments:
      - {holds: limit, without: W}
      - {holds: count, flags: RW}
run:
  signal: SIGSEGV
