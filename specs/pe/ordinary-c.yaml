title: Compiled C reaches its statics, strings, constants and tables of functions, in a DLL too
format: pe
rule: relocation.value
matrix:
  - plain: {FLAGS: -O0, OPTION: ""}
    optimised: {FLAGS: -O2 -ffunction-sections -fdata-sections, OPTION: "/opt:ref"}
cflags: FLAGS
sources:
  lib.c: |
    static char asked[5000];
    static const char *const names[] = {"zero", "one", "two", "ne", ""};
    __declspec(dllexport) const char *name(int n) { return asked[n]++ ? 0 : names[n]; }
    __declspec(dllexport) double scale(double x, float y) { return x * 2.5 + y; }
    const char *unused(void) { return "one"; }
  pick.c: |
    static int next(int x) { return x + 1; }
    static int twice(int x) { return x * 2; }
    static int factor = 4;
    int (*steps[])(int) = {next, twice}, *knob = &factor;
    _Alignas(64) int aligned[4];
    int pick(int n, int x) {
      switch (n) {
        case 0: return next(x) * factor;
        case 1: return steps[1](x);
        case 2: return x - 7;
        case 3: return aligned[x & 3];
        case 4: return ++*knob;
        case 5: return x << 3;
        default: __builtin_trap();
      }
    }
  main.c: |
    const char *name(int);
    double scale(double, float);
    int pick(int, int);
    struct block { int words[3000]; } source = {{3}};
    int main(void) {
      volatile struct block copy = source;
      volatile int zeros[50] = {0};
      int sum = copy.words[0] + zeros[49];
      for (int n = 0; n < 6; n++) sum += pick(n, 2);
      return sum + (name(2)[0] == 't') + (int)scale(2.0, 1.0f);
    }
link:
  lib.dll: /dll OPTION lib.o
  app.exe: OPTION main.o pick.o lib.lib
expect:
  app.exe:
    relocations:
      - {symbol: factor, addend: 0}
run: {exit: 42}
