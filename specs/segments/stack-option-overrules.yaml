title: -z noexecstack protects the stack, whatever an object asks for or leaves unsaid
rule: structure.stack
matrix:
  - asked: {NOTE: '.section .note.GNU-stack, "x", %progbits'}
    unmarked: {}
sources:
  main.c: "extern int answer; int main(void) { return answer; }"
  answer.s: |
    .data
    .balign 4
    .globl answer
    answer: .long 42
    NOTE
link:
  app: -z noexecstack main.o answer.o
expect:
  app:
    segments: [{type: gnu_stack, without: X}]
run:
  exit: 42
