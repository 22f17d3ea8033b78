title: Calling a variable faults
rule: layout.permissions
arch: [x86_64]
sources:
  main.c: "unsigned char code[] = {0xc3}; int main(void) { ((void (*)(void))code)(); return 1; }"
run:
  signal: SIGSEGV
