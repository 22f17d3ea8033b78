title: A new thread starts with a fresh copy of the program's and the library's variables
rule: relocation.tls
runtime: libc
sources:
  lib.c: "static __thread int own = 20; int bump(void) { return own++; }"
  main.c: |
    #include <pthread.h>
    __thread int depth = 22;
    int bump(void);
    static void *work(void *result) { *(int *)result = depth + bump(); return 0; }
    int main(void) {
      int result = 0;
      pthread_t thread;
      depth = bump();
      if (pthread_create(&thread, 0, work, &result) || pthread_join(thread, 0)) return 1;
      return result;
    }
link:
  libbump.so: -shared lib.o
  app: -pie main.o libbump.so -lpthread
run:
  exit: 42
