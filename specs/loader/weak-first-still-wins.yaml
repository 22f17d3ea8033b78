title: The loader takes the first definition, even a weak one that a strong one follows
rule: load.scope
sources:
  weak.c: __attribute__((weak)) int which(void) { return 1; }
  strong.c: int which(void) { return 2; }
  main.c: |
    int which(void);
    int main(void) { return which(); }
link:
  libweak.so: -shared weak.o
  libstrong.so: -shared strong.o
  app: -pie main.o libweak.so libstrong.so
run:
  exit: 1
