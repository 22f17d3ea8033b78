title: Secure code that uses an entry function's name may reach its veneer, or the function
rule: link.secure-gateways
arch: arm
runtime: none
needs: [--cmse-implib]
cflags: -mcpu=cortex-m33 -mfloat-abi=soft -mcmse -O1 -ffreestanding
sources:
  main.c: |
    int enter(int);
    __attribute__((section(".probe"))) int (*const pointer)(int) = enter;
    void _start(void) { for (;;); }
  enter.c: |
    __attribute__((cmse_nonsecure_entry, section(".secure"))) int enter(int n) { return 3 * n; }
link:
  app: >-
    --cmse-implib --section-start=.gnu.sgstubs=0x500000 --section-start=.secure=0x600000
    main.o enter.o
when:
  - dialect: {secure-entry-use: veneer}
    expect:
      app:
        sections: {.probe: {contains: {hex: 01 00 50 00}}}
  - dialect: {secure-entry-use: function}
    expect:
      app:
        sections: {.probe: {contains: {hex: 01 00 60 00}}}
