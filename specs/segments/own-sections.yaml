title: A section with a name of its own gets the permissions that its flags ask for
rule: layout.permissions
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .section .my_zeros, "aw", @nobits
    zero: .zero 5000
    .section .my_data, "aw", @progbits
    level: .long 39
    .section .my_constants, "a", @progbits
    step: .long 2
    .section .my_code, "ax", @progbits
    .globl main
    main: incl level(%rip)
      mov level(%rip), %eax
      add step(%rip), %eax
      add %eax, zero+4996(%rip)
      mov zero+4996(%rip), %eax
      ret
run:
  exit: 42
