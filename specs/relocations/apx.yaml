title: A GOT load or a TLS access in one of APX's encodings keeps its registers if it is relaxed
rule: relocation.relaxation
arch: [x86_64]
needs_cflags: -mapxf
cflags: -Wa,--noexecstack
# Few CPUs have APX, so the code is audited and not run.
matrix:
  - got:
      CODE: "mov item@GOTPCREL(%rip), %r29; sub item@GOTPCREL(%rip), %r17"
      TYPE: R_X86_64_CODE_4_GOTPCRELX
    initial-exec:
      CODE: "mov own@GOTTPOFF(%rip), %r16; add own@GOTTPOFF(%rip), %r28"
      TYPE: R_X86_64_CODE_4_GOTTPOFF
    three-operands:
      CODE: "add own@GOTTPOFF(%rip), %r16, %r27; add %r9, own@GOTTPOFF(%rip), %r10"
      TYPE: R_X86_64_CODE_6_GOTTPOFF
    highest-source:
      CODE: "add own@GOTTPOFF(%rip), %r25, %rax"
      TYPE: R_X86_64_CODE_6_GOTTPOFF
    descriptor:
      CODE: "lea own@TLSDESC(%rip), %r24; mov %r24, %rax; call *own@TLSCALL(%rax)"
      TYPE: R_X86_64_CODE_4_GOTPC32_TLSDESC
sources:
  main.s: |
    .globl main
    main: CODE
      ret
  data.c: "int item = 1; __thread long before = 2, own = 3;"
expect:
  main.o:
    relocations: [{type: TYPE}]
