title: A relocation reaches a function that its own module defines
rule: relocation.value
matrix:
  - call:
      arch: x86_64
      CODE: |
        call one@PLT; digit
        call 1f; jmp 2f; 1: jmp two@PLT; 2: digit
        call 1f; jmp 2f; 1: xor %eax, %eax; jz three@PLT; 2: digit
    got-call:
      arch: x86_64
      rule: relocation.relaxation
      CODE: |
        call *one@GOTPCREL(%rip); digit
        call 1f; jmp 2f; 1: jmp *two@GOTPCREL(%rip); 2: digit
        mov three@GOTPCREL(%rip), %rax; call *%rax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_GOTPCRELX}]}}
    large-call:
      arch: x86_64
      only: [global]
      CODE: |
        lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
        movabs $one@PLTOFF, %rax; add %r15, %rax; call *%rax; digit
        movabs $two@GOT, %rax; call *(%rax,%r15); digit
        .data; 1: .quad three; .text; call *1b(%rip); digit
      expect: {use.o: {relocations: [{type: R_X86_64_PLTOFF64}, {type: R_X86_64_GOTPC32}]}}
    i386-call:
      arch: i386
      CODE: |
        call one@PLT; digit
        call 1f; jmp 2f; 1: jmp two@PLT; 2: digit
        call 1f; jmp 2f; 1: xor %eax, %eax; jz three@PLT; 2: digit
    i386-got-call:
      arch: i386
      rule: relocation.relaxation
      CODE: |
        call *one@GOT(%ebx); digit
        call 1f; jmp 2f; 1: jmp *two@GOT(%ebx); 2: digit
        mov three@GOT(%ebx), %eax; call_result; digit
    aarch64-call:
      arch: aarch64
      CODE: |
        adrp x0, :got:one; ldr x0, [x0, :got_lo12:one]; call_result; digit
        bl 1f; b 2f; 1: b two; 2: digit
        bl three; digit
    riscv64-call:
      arch: [riscv32, riscv64]
      CODE: |
        call one@plt; digit
        jal 1f; j 2f; 1: tail two@plt; 2: digit
        slot_address three; call_result; digit
    aarch64-short-branch:
      arch: aarch64
      only: [hidden, overridden]
      CODE: |
        bl 1f; b 2f; 1: cmp x0, x0; b.eq one; 2: digit
        bl 1f; b 2f; 1: cbz xzr, two; 2: digit
        bl 1f; b 2f; 1: tbz xzr, 3, three; 2: digit
    riscv64-short-branch:
      arch: [riscv32, riscv64]
      only: [hidden, overridden]
      CODE: |
        jal one; digit
        jal 1f; j 2f; 1: j two; 2: digit
        jal 1f; j 2f; 1: beqz zero, three; 2: digit
    thumb-call:
      arch: arm
      CODE: |
        bl one; digit
        bl 1f; b 2f; 1: b.w two; 2: digit
        slot_address three; call_result; digit
    arm-call:
      arch: arm
      CODE: |
        blx 1f; b 3f; .arm; .balign 4; 1: mov r5, lr
        bl one; digit
        bl 1f; b 2f; 1: b two; 2: digit
        cmp r0, r0; bleq three; digit
        bx r5; .thumb; 3:
    thumb-short-branch:
      arch: arm
      only: [hidden, overridden]
      CODE: |
        bl 1f; b 2f; 1: cmp r0, r0; beq.w one; 2: digit
        bl 1f; b 2f; 1: b.w two; 2: digit
        near_address three; call_result; digit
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
