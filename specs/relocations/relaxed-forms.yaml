title: An instruction that reads a GOT slot does the same when it is rewritten
rule: relocation.relaxation
arch: [x86_64]
cflags: -Wa,--noexecstack
matrix:
  - arithmetic:
      CODE: |
        .irp operation, adc, add, and, or, sbb, sub, xor
          mov $0x5a5a5a, %r9; stc; \operation item@GOTPCREL(%rip), %r9
          mov $0x5a5a5a, %rcx; stc; \operation %rdx, %rcx
          cmp %r9, %rcx; jne wrong
        .endr
    flags:
      CODE: |
        cmp item@GOTPCREL(%rip), %rdx; jne wrong
        mov %rdx, %r10; not %r10; test %r10, item@GOTPCREL(%rip); jnz wrong
        test %rdx, item@GOTPCREL(%rip); jz wrong
        stc; mov item@GOTPCREL(%rip), %rax; jnc wrong
    registers:
      CODE: |
        .irp register, rax, rcx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
          mov item@GOTPCREL(%rip), %\register; cmp %\register, %rdx; jne wrong
        .endr
    narrow:
      CODE: |
        mov item@GOTPCREL(%rip), %eax; mov %edx, %ecx; cmp %rax, %rcx; jne wrong
        mov item@GOTPCREL(%rip), %r8d; cmp %r8, %rcx; jne wrong
        sub item@GOTPCREL(%rip), %ecx; jnz wrong
    slot-address:
      only: [pie]
      CODE: "lea item@GOTPCREL(%rip), %rax; cmp (%rax), %rdx; jne wrong"
    upper-half:
      only: [pie]
      CODE: "mov item@GOTPCREL+4(%rip), %eax; shr $32, %rdx; cmp %rax, %rdx; jne wrong"
  - fixed: {}
    pie: {KIND: -pie}
sources:
  main.s: |
    .globl main
    main: lea item(%rip), %rdx
    CODE
      mov $42, %eax
      ret
    wrong: mov $1, %eax
      ret
  item.s: |
    .data
    .globl item
    item: .long 0
link:
  app: KIND main.o item.o
run:
  exit: 42
