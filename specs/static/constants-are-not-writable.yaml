title: Variables are loaded writable, and writing to a constant faults
rule: layout.permissions
sources:
  main.c: |
    const int limit = 5;
    int count = 1;
    int main(void) { *(volatile int *)&limit = ++count; return 0; }
expect:
  app:
    segments:
      - {holds: limit, without: W}
      - {holds: count, flags: RW}
run:
  signal: SIGSEGV
