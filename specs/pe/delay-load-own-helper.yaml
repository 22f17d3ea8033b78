title: A program may bring its own delay-load helper
format: pe
rule: pe.delay-load
sources:
  lib.c: "__declspec(dllexport) int add(int a, int b) { return a + b; }"
  main.c: |
    void *LoadLibraryA(const char *), *GetProcAddress(void *, const char *);
    void *__delayLoadHelper2(void *descriptor, void **slot) {
      return *slot = GetProcAddress(LoadLibraryA("lib.dll"), "add");
    }
    int add(int, int);
    int main(void) { return add(30, 12); }
link:
  lib.dll: /dll lib.o
  app.exe: /delayload:lib.dll main.o lib.lib
run: {exit: 42}
