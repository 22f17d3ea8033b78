title: The linker defines _end, beyond every variable
rule: resolution.linker-made
sources:
  main.c: |
    extern char _end[];
    char zeros[100];
    char text[100] = "x";
    int beyond(char *end) { return (unsigned long)end <= (unsigned long)_end; }
    int main(void) { return beyond(zeros + 100) + beyond(text + 100); }
run:
  exit: 2
