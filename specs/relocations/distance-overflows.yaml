title: A relative field cannot reach further than 2 GiB
rule: relocation.overflow
arch: [x86_64]
sources:
  main.s: |
    .globl main
    main: lea distant(%rip), %rax
      ret
    .section .note.GNU-stack, "", @progbits
  distant.s: |
    .globl distant
    distant = 0x7000000000
    .section .note.GNU-stack, "", @progbits
expect:
  app:
    error: {kind: overflow, symbol: distant}
