title: With no constructors, each array's start is its end
rule: resolution.linker-made
sources:
  main.c: |
    extern char __preinit_array_start[], __preinit_array_end[], __init_array_start[],
        __init_array_end[], __fini_array_start[], __fini_array_end[];
    static long size(char *start, char *end) { return end - start; }
    int main(void) {
      return size(__preinit_array_start, __preinit_array_end) || size(__init_array_start, __init_array_end)
          || size(__fini_array_start, __fini_array_end) ? 1 : 42;
    }
run:
  exit: 42
