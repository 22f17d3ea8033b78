title: A relocation reaches a function that its own module defines
rule: relocation.value
arch: [x86_64]
matrix:
  - call:
      CODE: |
        call one@PLT; digit
        call 1f; jmp 2f; 1: jmp two@PLT; 2: digit
        call 1f; jmp 2f; 1: xor %eax, %eax; jz three@PLT; 2: digit
    got-call:
      rule: relocation.relaxation
      CODE: |
        call *one@GOTPCREL(%rip); digit
        call 1f; jmp 2f; 1: jmp *two@GOTPCREL(%rip); 2: digit
        mov three@GOTPCREL(%rip), %rax; call *%rax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_GOTPCRELX}]}}
    large-call:
      only: [global]
      CODE: |
        lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
        movabs $one@PLTOFF, %rax; add %r15, %rax; call *%rax; digit
        movabs $two@GOT, %rax; call *(%rax,%r15); digit
        .data; 1: .quad three; .text; call *1b(%rip); digit
      expect: {use.o: {relocations: [{type: R_X86_64_PLTOFF64}, {type: R_X86_64_GOTPC32}]}}
  - fixed: {RESULT: 27, link: {app: main.o use.o other.o}}
    pie: {RESULT: 27, link: {app: -pie main.o use.o other.o}}
    shared:
      RESULT: CONTESTED
      sources: &rival {rival.S: "#include \"items.h\"\nrival function, .globl\n"}
      link: {libuse.so: -shared use.o other.o, app: -pie main.o rival.o libuse.so}
    symbolic:
      only: [global]
      RESULT: 27
      sources: *rival
      link: {libuse.so: -shared -Bsymbolic use.o other.o, app: -pie main.o rival.o libuse.so}
  - local: {only: [shared], HERE: "usual function, .local", CONTESTED: 27}
    global: {HERE: "usual function, .globl", CONTESTED: 45}
    weak: {only: [shared], THERE: "usual function, .weak", CONTESTED: 45}
    hidden: {only: [shared], THERE: "usual function, .globl, .hidden", CONTESTED: 27}
    protected: {only: [shared], THERE: "usual function, .globl, .protected", CONTESTED: 27}
    overridden: {only: [pie], HERE: "rival function, .weak", THERE: "usual function, .globl"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    HERE
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    THERE
run:
  exit: RESULT
