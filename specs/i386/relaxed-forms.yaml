title: An instruction that reads a slot from the GOT's register does the same when it is rewritten
rule: relocation.relaxation
arch: [i386]
cflags: -Wa,--noexecstack
matrix:
  - arithmetic:
      CODE: |
        .irp operation, adc, add, and, or, sbb, sub, xor
          mov $0x5a5a5a, %edi; stc; \operation item@GOT(%ebx), %edi
          mov $0x5a5a5a, %ecx; stc; \operation %edx, %ecx
          cmp %edi, %ecx; jne wrong
        .endr
    flags:
      CODE: |
        cmp item@GOT(%ebx), %edx; jne wrong
        mov %edx, %ecx; not %ecx; test %ecx, item@GOT(%ebx); jnz wrong
        stc; mov item@GOT(%ebx), %eax; jnc wrong
    base-registers:
      CODE: |
        .irp register, eax, ecx, edi
          mov %ebx, %\register; mov item@GOT(%\register), %\register; cmp %\register, %edx; jne wrong
        .endr
        push %ebp; mov %ebx, %ebp; mov item@GOT(%ebp), %eax; pop %ebp; cmp %eax, %edx; jne wrong
    slot-address:
      CODE: "lea item@GOT(%ebx), %eax; cmp (%eax), %edx; jne wrong"
  - fixed: {}
    pie: {KIND: -pie}
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .globl main
    main: open_frame
      lea item@GOTOFF(%ebx), %edx
      CODE
      mov $42, %esi
    wrong: close_frame
  item.s: ".data; .globl item; item: .long 0"
link:
  app: KIND main.o item.o
run:
  exit: 42
