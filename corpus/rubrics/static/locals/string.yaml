title: A program prints a string literal
rule: relocation.value
arch: [x86_64]
vary:
  numbers:
    NUMBER: 10000000..99999999
sources:
  main.c: |
    int main(void) {
      long call = 1; /* write */
      __asm__ volatile("syscall" : "+a"(call) : "D"(1), "S"("ticket NUMBER\n"), "d"(16) : "rcx", "r11");
      return 42;
    }
run: {exit: 42, stdout: "ticket NUMBER\n"}
