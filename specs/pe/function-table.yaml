title: The table of functions is sorted by address, whatever the order of its entries in the objects
format: pe
rule: pe.function-table
sources:
  main.c: |
    int early(int), plain(int);
    __attribute__((section(".text$z"))) int late(int n) { return early(n) + 1; }
    int main(void) { return late(2) + plain(3); }
  other.c: |
    __attribute__((section(".text$a"))) int early(int n) { return 10 * n; }
    int plain(int n) { return early(n); }
expect:
  main.o:
    relocations:
      - {type: IMAGE_REL_AMD64_ADDR32NB}
  app.exe:
    sections: {.pdata: {flags: R}}
    order: [plain, early, late]
run: {exit: 51}
