title: A secure entry function gets a veneer in .gnu.sgstubs, and its name moves there
rule: link.secure-gateways
arch: arm
runtime: none
needs: [--cmse-implib]
cflags: -mcpu=cortex-m33 -mfloat-abi=soft -mcmse -O1 -ffreestanding -ffunction-sections
matrix:
  - plain: {}
    collected: {OPTION: --gc-sections}
sources:
  main.c: |
    __attribute__((cmse_nonsecure_entry)) int enter(int n) { return 3 * n + 1; }
    void _start(void) { for (;;); }
link:
  app: OPTION --cmse-implib --section-start=.gnu.sgstubs=0x500000 main.o
expect:
  app:
    symbols: {enter: {value: 0x500001}, __acle_se_enter: present}
