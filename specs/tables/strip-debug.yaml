title: "--strip-debug drops the debug sections and no others"
rule: table.unloaded
cflags: -g
sources:
  main.c: '__asm__(".section .my_remarks; .ascii \"kept\"; .text"); int main(void) { return 42; }'
link:
  app: --strip-debug main.o
expect:
  app:
    sections: {.debug_info: absent, .my_remarks: present}
run:
  exit: 42
