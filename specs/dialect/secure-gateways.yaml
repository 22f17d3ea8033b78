title: A secure entry function may or may not get a veneer if no option asks for one
rule: link.secure-gateways
arch: arm
runtime: none
cflags: -mcpu=cortex-m33 -mfloat-abi=soft -mcmse -O1 -ffreestanding
sources:
  main.c: |
    __attribute__((cmse_nonsecure_entry)) int enter(int n) { return 3 * n + 1; }
    void _start(void) { for (;;); }
link:
  app: --section-start=.gnu.sgstubs=0x500000 main.o
when:
  - dialect: {secure-gateways: always}
    expect:
      app:
        symbols: {enter: {value: 0x500001}}
  - dialect: {secure-gateways: on-request}
    expect:
      app:
        sections: {.gnu.sgstubs: absent}
