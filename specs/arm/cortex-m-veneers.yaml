title: A veneer between flash and RAM uses only what the core has, and keeps the arguments
rule: relocation.interworking
arch: arm
runtime: none
needs: [-T memory.ld]
cflags: -mcpu=CORE -mfloat-abi=soft -O2 -ffreestanding
matrix:
  - m0: {CORE: cortex-m0}
    m3: {CORE: cortex-m3}
    m33: {CORE: cortex-m33}
  - absolute: {}
    relative: {OPTION: --pic-veneer, needs: [-T memory.ld, --pic-veneer]}
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  app.ld: {file: cortex-m.ld}
  start.c: {file: ../firmware/board/start.c}
  main.c: |
    extern char stack_top[];
    void start(void);
    int in_ram(int, int, int, int, int);
    __attribute__((section(".vectors"), used)) void *const vectors[] = {stack_top, start};
    int in_flash(int a, int b, int c, int d) { return a + 2 * b + 3 * c + 4 * d; }
    int main(void) { return in_ram(1, 2, 3, 4, 12); }
  fast.c: |
    int in_flash(int, int, int, int);
    __attribute__((section(".fast"))) int in_ram(int a, int b, int c, int d, int e) {
      return in_flash(a, b, c, d) + e;
    }
link:
  app: OPTION -T app.ld start.o main.o fast.o
run:
  board:
    core: CORE
    flash: {origin: 0x08000000, length: 0x10000}
    ram: {origin: 0x20000000, length: 0x2000}
  exit: 42
