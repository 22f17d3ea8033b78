title: Loads, calls and jumps through the GOT mean the same whether or not they are relaxed
rule: relocation.relaxation
arch: [x86_64]
sources:
  main.s: |
    .globl main
    main: push %rbx
      mov value@GOTPCREL(%rip), %r9
      mov (%r9), %edi
      lea value(%rip), %rcx
      cmp value@GOTPCREL(%rip), %rcx
      jne 1f
      call *twice@GOTPCREL(%rip)
      mov %eax, %edi
    1: pop %rbx
      jmp *twice@GOTPCREL(%rip)
    .section .note.GNU-stack, "", @progbits
  twice.c: |
    int value = 9;
    int twice(int number) { return 2 * number; }
expect:
  main.o:
    relocations:
      - {type: R_X86_64_REX_GOTPCRELX, symbol: value}
      - {type: R_X86_64_GOTPCRELX, symbol: twice}
run:
  exit: 36
