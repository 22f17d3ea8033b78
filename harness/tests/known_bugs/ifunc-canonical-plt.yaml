# When a non-PIE executable takes the address of a library IFUNC, its PLT entry is the one address of that function, for dlsym too.
rules: [relocation.one-address]
has_bug: [mold-1.10]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-2.40]
prepare:
  - gcc -fPIC -shared lib.c -o libw.so
  - gcc -D_GNU_SOURCE -fno-pie -c main.c
link: gcc -no-pie main.o ./libw.so
sources:
  lib.c: |2
    static int chosen(void) { return 17; }
    static void *choose(void) { return chosen; }
    int work(void) __attribute__((ifunc("choose")));
  main.c: |2
    #include <dlfcn.h>
    #include <stdio.h>
    int work(void);
    int main(void) {
      int (*volatile mine)(void) = work;
      void *looked_up = dlsym(RTLD_DEFAULT, "work");
      printf("call=%d same=%d\n", mine(), looked_up == (void *)mine);
    }
