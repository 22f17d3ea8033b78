title: The objects' GNU properties are merged into one note
rule: structure.properties
arch: [x86_64]
runtime: none
matrix:
  # 0xc0000002 has the protections IBT (1) and SHSTK (2). 0xc0008002 has the ISA levels needed.
  - all-protected:
      FIRST: 0xc0000002, 4, 3
      SECOND: 0xc0000002, 4, 3
    partly-protected:
      FIRST: 0xc0000002, 4, 1
      SECOND: 0xc0000002, 4, 2
    needed:
      FIRST: 0xc0000002, 4, 3
      SECOND: 0xc0008002, 4, 2
    forced:
      FIRST: 0xc0000002, 4, 0
      SECOND: 0xc0000002, 4, 0
      OPTION: -z shstk
      needs: [-z shstk]
sources:
  start.s: |
    .globl _start
    _start: endbr64
      call answer
      mov $231, %eax
      syscall
    .section .note.gnu.property,"a",@note
    .balign 8
    .long 4, 16, 5
    .asciz "GNU"
    .long FIRST, 0
    .section .note.GNU-stack,""
  answer.s: |
    .globl answer
    answer: endbr64
      mov $42, %edi
      ret
    .section .note.gnu.property,"a",@note
    .balign 8
    .long 4, 16, 5
    .asciz "GNU"
    .long SECOND, 0
    .section .note.GNU-stack,""
link:
  app: OPTION start.o answer.o
run:
  exit: 42
