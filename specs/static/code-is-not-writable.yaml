title: Writing to code faults
rule: layout.permissions
sources:
  main.c: |
    int victim(void) { return 1; }
    int main(void) { *(volatile char *)victim = 0; return 0; }
expect:
  app:
    segments:
      - {holds: victim, without: W}
run:
  signal: SIGSEGV
