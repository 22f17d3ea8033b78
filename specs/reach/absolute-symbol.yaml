title: An absolute symbol keeps its value wherever its module is loaded
rule: relocation.absolute-stays
arch: [x86_64]
matrix:
  - immediate:
      only: [fixed]
      CODE: |
        mov $one, %eax; is 0x1230
        mov $two, %rax; is -0x10
        movabs $three, %rax; is 0x123456789a
    pointer:
      CODE: |
        .data; 1: .quad one, two, three+6; .text
        mov 1b(%rip), %rax; is 0x1230
        mov 1b+8(%rip), %rax; is -0x10
        mov 1b+16(%rip), %rax; is 0x12345678a0
    got:
      CODE: |
        push one@GOTPCREL(%rip); pop %rax; is 0x1230
        push two@GOTPCREL(%rip); pop %rax; is -0x10
        push three@GOTPCREL(%rip); pop %rax; is 0x123456789a
    # These loads may be rewritten, but not to a distance that the load address would change.
    relaxable:
      CODE: |
        mov one@GOTPCREL(%rip), %rax; is 0x1230
        mov one@GOTPCREL(%rip), %r12; mov %r12, %rax; is 0x1230
        xor %eax, %eax; add one@GOTPCREL(%rip), %rax; is 0x1230
  - fixed: {link: {app: main.o use.o other.o}}
    pie: {link: {app: -pie main.o use.o other.o}}
    shared: {link: {libuse.so: -shared use.o other.o, app: -pie main.o libuse.so}}
  - global: {}
    hidden: {only: [shared], VISIBILITY: ".hidden one, two, three"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    .macro is value
      movabs $\value, %rcx; cmp %rcx, %rax; sete %al; movzbl %al, %eax; digit
    .endm
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    .globl one, two, three
    VISIBILITY
    one = 0x1230; two = -0x10; three = 0x123456789a
run:
  exit: 21 # 1 1 1
