# PT_GNU_RELRO must end on a page boundary, as the loader rounds its end down (here with -z separate-loadable-segments).
rules: [structure.relro]
has_bug: [mold-1.10, mold-2.40]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22]
lacks_option: [gold-2.31, gold-2.40]
prepare:
  - gcc -fPIE -c main.c
link: gcc -pie main.o -Wl,-z,relro,-z,separate-loadable-segments
sources:
  main.c: |2
    #include <stdio.h>
    #include <unistd.h>
    const char *const names[2] = {"left", "right"};
    int main(void) {
      int fd[2];
      if (pipe(fd) || write(fd[1], names, 1) != 1) return 9;
      printf("writable=%d\n", read(fd[0], (void *)names, 1) == 1);
    }
