title: A page of .bss has no memory until it is written, and reading it costs none
rule: pages.on-demand
sources:
  main.c: |
    __attribute__((aligned(4096))) char big[16 << 20];
    int look(void) { return big[0x400000]; }
    void change(void) { big[0x800000] = 1; }
    int main(void) { int seen = look(); change(); return seen; }
run:
  exit: 0
  pages:
    - at: enter main
      holding: {big+0x400000: untouched, big+0x800000: untouched}
    - at: leave change
      holding: {big+0x400000: zero-page, big+0x800000: zero-filled, big+0x801000: untouched}
