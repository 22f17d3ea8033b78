title: Lazy binding delays the look-up, but the library is loaded and initialised before main
rule: load.libraries-at-start
runtime: libc
sources:
  greet.c: |
    #include <stdio.h>
    __attribute__((constructor)) static void loaded(void) { puts("loaded"); }
    void greet(void) { puts("greet"); }
  main.c: |
    #include <stdio.h>
    void greet(void);
    int main(void) { puts("main"); greet(); return 0; }
link:
  libgreet.so: -shared greet.o
  app: -pie -z lazy main.o libgreet.so
run:
  exit: 0
  stdout: |
    loaded
    main
    greet
  got:
    - at: enter main
      slots: {greet: lazy}
