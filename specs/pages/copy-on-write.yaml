title: Initialised data is shared until it is written, one page at a time
rule: pages.shared
sources:
  main.c: |
    __attribute__((aligned(4096))) char data[3 * 4096] = {1};
    int look(void) { return data[0] + data[4096]; }
    void change(void) { data[4096] = 0; }  /* The same value: it is the write that counts. */
    int main(void) { int seen = look(); change(); return seen; }
run:
  exit: 1
  pages:
    - at: leave look
      holding: {data: shared, data+4096: shared, data+8192: shared}
    - at: leave change
      holding: {data: shared, data+4096: copied, data+8192: shared}
