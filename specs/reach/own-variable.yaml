title: A relocation reaches a variable that its own module defines
rule: relocation.value
arch: [x86_64]
matrix:
  - absolute:
      only: [fixed]
      CODE: |
        mov $one+4, %eax; mov (%rax), %eax; digit
        mov $two+4, %rax; mov (%rax), %eax; digit
        movabs $three+4, %rax; mov (%rax), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_32}, {type: R_X86_64_32S}, {type: R_X86_64_64}]}}
    pointer:
      CODE: |
        .data; 1: .quad one+4; .byte 0; 2: .quad two-4
        .section .data.rel.ro, "aw"; 3: .quad three; .text
        mov 1b(%rip), %rax; mov (%rax), %eax; digit
        mov 2b(%rip), %rax; mov 8(%rax), %eax; digit
        mov 3b(%rip), %rax; mov 4(%rax), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_64}]}}
    relative:
      only: [local, hidden, overridden]
      CODE: |
        .section .rodata; 1: .quad two+4-.; .text
        mov one+4(%rip), %eax; digit
        lea 1b(%rip), %rax; add (%rax), %rax; mov (%rax), %eax; digit
        lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
        movabs $three@GOTOFF, %rax; mov 4(%rax,%r15), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_PC32}, {type: R_X86_64_PC64}, {type: R_X86_64_GOTOFF64}]}}
    got:
      CODE: |
        push one@GOTPCREL(%rip); pop %rax; mov 4(%rax), %eax; digit
        mov two@GOTPCREL(%rip), %r12; mov 4(%r12), %eax; digit
        xor %eax, %eax; add three@GOTPCREL(%rip), %rax; mov 4(%rax), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_GOTPCREL}, {type: R_X86_64_REX_GOTPCRELX}]}}
    large-got:
      only: [global, hidden]
      CODE: |
        1: lea 1b(%rip), %r15; movabs $_GLOBAL_OFFSET_TABLE_-1b, %rax; add %rax, %r15
        movabs $one@GOT, %rax; mov (%rax,%r15), %rax; mov 4(%rax), %eax; digit
        mov two@GOT(%r15), %rax; mov 4(%rax), %eax; digit
        movabs $three@GOT, %rax; push (%rax,%r15); pop %rax; mov 4(%rax), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_GOTPC64}, {type: R_X86_64_GOT64}, {type: R_X86_64_GOT32}]}}
  - fixed: {RESULT: 27, link: {app: main.o use.o other.o}}
    pie: {RESULT: 27, link: {app: -pie main.o use.o other.o}}
    # The program has rivals, which win wherever the library's names can be preempted.
    shared:
      RESULT: CONTESTED
      sources: {rival.S: "#include \"items.h\"\nrival variable, .globl\n"}
      link: {libuse.so: -shared use.o other.o, app: -pie main.o rival.o libuse.so}
  - local: {HERE: "usual variable, .local", CONTESTED: 27}
    global: {HERE: "usual variable, .globl", CONTESTED: 45}
    weak: {only: [shared], THERE: "usual variable, .weak", CONTESTED: 45}
    hidden: {unless: [fixed], THERE: "usual variable, .globl, .hidden", CONTESTED: 27}
    protected: {only: [shared], THERE: "usual variable, .globl, .protected", CONTESTED: 27}
    overridden: {unless: [shared], HERE: "rival variable, .weak", THERE: "usual variable, .globl"}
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
