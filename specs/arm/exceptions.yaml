title: An exception unwinds through Arm and Thumb frames, and finds its handler by type
rule: unwind.index
arch: arm
runtime: libc
matrix:
  - fixed: {}
    pie: {KIND: -pie}
    collected: {KIND: --gc-sections}
sources:
  main.cc: |
    int cleaned, middle(int);
    int main() {
      try { return middle(40); } catch (long) { return 1; } catch (int thrown) { return thrown + cleaned; }
    }
  middle.cc: |
    extern int cleaned;
    struct Guard { ~Guard() { cleaned += 2; } };
    __attribute__((noinline)) void fail(int number) { throw number; }
    __attribute__((target("arm"))) int middle(int number) { Guard guard; fail(number); return 0; }
link:
  app: KIND main.o middle.o
run:
  exit: 42
