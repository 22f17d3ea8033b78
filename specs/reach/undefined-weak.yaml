title: A relocation against a weak name that nothing defines gives zero
rule: resolution.weak-undefined-is-zero
arch: [x86_64]
matrix:
  - absolute:
      only: [fixed]
      CODE: |
        mov $one, %eax; is 0
        mov $two+8, %rax; is 8
        lea three(%rip), %rax; is 0
    pointer:
      CODE: |
        .data; 1: .quad one, two+8; .section .data.rel.ro, "aw"; 2: .quad three; .text
        mov 1b(%rip), %rax; is 0
        mov 1b+8(%rip), %rax; is 8
        mov 2b(%rip), %rax; is 0
    got:
      CODE: |
        push one@GOTPCREL(%rip); pop %rax; is 0
        mov two@GOTPCREL(%rip), %rax; is 0
        xor %eax, %eax; cmpq $0, three@GOTPCREL(%rip); je 1f; call three@PLT; 1: is 0
  - fixed: {link: {app: main.o use.o}}
    pie: {link: {app: -pie main.o use.o}}
    shared: {link: {libuse.so: -shared use.o, app: -pie main.o libuse.so}}
  - default: {}
    hidden: {unless: [fixed], VISIBILITY: ".hidden one, two, three"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    .macro is value
      cmp $\value, %rax; sete %al; movzbl %al, %eax; digit
    .endm
    .weak one, two, three
    VISIBILITY
    begin
    CODE
    finish
run:
  exit: 21 # 1 1 1
