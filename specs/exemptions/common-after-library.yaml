title: A COMMON variable and an earlier library's zeroed variable of that name are one variable
rule: relocation.copy
sources:
  lib.c: "int value; int get(void) { return value; }"
  main.c:
    text: "int value; int get(void); int main(void) { value = 42; return get(); }"
    cflags: -fcommon
link:
  libget.so: -shared lib.o
  app: libget.so main.o
run:
  exit: 42
