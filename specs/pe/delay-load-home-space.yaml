title: A delay-load stub keeps the arguments out of the 32 bytes that belong to the helper
format: pe
rule: pe.delay-load
sources:
  lib.c: |
    __declspec(dllexport) int add(double a, double b) { return a + b; }
  helper.s: |
    # It stores its registers in its home space, as unoptimised code from gcc does.
    .globl __delayLoadHelper2
    __delayLoadHelper2:
      mov %rcx, 8(%rsp)
      mov %rdx, 16(%rsp)
      mov %r8, 24(%rsp)
      mov %r9, 32(%rsp)
      jmp bind
  main.c: |
    void *LoadLibraryA(const char *), *GetProcAddress(void *, const char *);
    static void *found;
    void *bind(void *descriptor, void **slot) { return *slot = found; }
    int add(double, double);
    int main(void) {
      /* Beforehand, as a real loader changes xmm0 and xmm1, which dlltool's stubs do not save. */
      found = GetProcAddress(LoadLibraryA("lib.dll"), "add");
      return add(30, 12);
    }
link:
  lib.dll: /dll lib.o
  app.exe: /delayload:lib.dll main.o helper.o lib.lib
run: {exit: 42}
