title: Two pieces of code that only abort are identical, but for their unwind records
rule: icf.folds-equals
arch: x86_64
needs: --icf=all
sources:
  main.s: |
    .globl main, abort
    main: xor %eax, %eax; test %eax, %eax; js first; js second; ret
    abort: ud2
    .section .text.first, "ax"
    first: .cfi_startproc; push %rax; .cfi_def_cfa_offset 16; call abort; .cfi_endproc
    .section .text.second, "ax"
    second: .cfi_startproc; push %rax; .cfi_def_cfa_offset 32; call abort; .cfi_endproc
    .section .note.GNU-stack, ""
link:
  app: --icf=all main.o
run: {exit: 0}
