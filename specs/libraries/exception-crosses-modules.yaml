title: An exception that a library throws is caught in the program
rule: unwind.search-table
runtime: libc
sources:
  lib.cc: |
    void fail(int code) { throw code; }
  main.cc: |
    void fail(int);
    static int unwound;
    struct Guard { ~Guard() { unwound = 2; } };
    static void attempt() { Guard guard; fail(40); }
    int main() {
      try { attempt(); } catch (int code) { return code + unwound; }
      return 1;
    }
link:
  libfail.so: -shared lib.o
  app: -pie main.o libfail.so
run:
  exit: 42
