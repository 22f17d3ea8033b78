title: __start_x and __stop_x enclose both the constant and the writable entries of x
rule: layout.start-stop
sources:
  main.c: |
    extern int __start_parts[], __stop_parts[];
    int main(void) { int sum = 0; for (int *p = __start_parts; p < __stop_parts; p++) sum += *p; return sum; }
  constant.c: '__attribute__((used, section("parts"))) static const int entry = 40;'
  writable.c: '__attribute__((used, section("parts"))) static int entry = 2;'
run:
  exit: 42
