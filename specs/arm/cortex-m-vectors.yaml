title: Cortex-M starts from its vectors, and a strong handler replaces the weak default
rule: load.from-reset
arch: arm
runtime: none
needs: [-T memory.ld]
cflags: -mcpu=CORE -mfloat-abi=soft -ffunction-sections
matrix:
  - m0: {CORE: cortex-m0}
    m4: {CORE: cortex-m4}
    m7: {CORE: cortex-m7}
  - plain: {}
    collected: {OPTION: --gc-sections}
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  app.ld: {file: cortex-m.ld}
  start.c: {file: ../firmware/board/start.c}
  vectors.c: |
    extern char stack_top[];
    void start(void);
    void unexpected(void) { __builtin_trap(); }
    void on_fault(void) __attribute__((weak, alias("unexpected")));
    void on_call(void) __attribute__((weak, alias("unexpected")));
    __attribute__((section(".vectors"), used))
    void *const vectors[] = {stack_top, start, [3] = on_fault, [11] = on_call};
  main.c: |
    volatile int count = 40;
    void on_call(void) { count++; }
    int main(void) {
      __asm__ volatile("svc 0; svc 0" : : : "memory");
      return count;
    }
link:
  app: OPTION -T app.ld vectors.o start.o main.o
run:
  board:
    core: CORE
    flash: {origin: 0x08000000, length: 0x10000}
    ram: {origin: 0x20000000, length: 0x2000}
  exit: 42
