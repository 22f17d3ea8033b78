# In a PIE, the GOT load of an absolute symbol gives its value, and no address that moves.
cpu: aarch64
rules: [relocation.absolute-stays]
has_bug: [bfd-2.40, gold-2.40, lld-14]
is_right: [lld-19, lld-22, mold-1.10]
prepare:
  - aarch64-linux-gnu-gcc -fPIE -Wa,--noexecstack -c limit.s main.s
link: aarch64-linux-gnu-gcc -pie main.o limit.o
sources:
  limit.s: |2
    .globl limit
    .hidden limit
    .set limit, 0x1230
  main.s: |2
            .globl main
    main:   adrp x0, :got:limit
            ldr x0, [x0, :got_lo12:limit]
            ret
