title: Code runs on the stack only under -z execstack, and -z noexecstack overrules an unmarked object
rule: structure.stack
arch: [x86_64]
matrix:
  - by-default: {run: {signal: SIGSEGV}}
    execstack: {OPTION: -z execstack, run: {exit: 42}}
    noexecstack: {OPTION: -z noexecstack, sources: {silent.s: .data}, run: {signal: SIGSEGV}}
sources:
  main.s: |
    .globl main
    main: movabs $0xc30000002ab8, %rax # mov $42, %eax; ret
      push %rax
      mov %rsp, %rax
      call *%rax
      pop %rcx
      ret
    .section .note.GNU-stack, "", @progbits
link:
  app: OPTION main.o
