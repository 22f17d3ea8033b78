title: Two DLLs are delay-loaded each on its own, by ordinal too, and one that is never called may be missing
format: pe
rule: pe.delay-load
sources:
  used.c: |
    int ready;
    int DllMain(void *self, int reason, void *_) { ready = 60; return 1; }
    int secret(void) { return ready; }
  gone.c: |
    __declspec(dllexport) int rare(void) { return 1; }
  main.c: |
    int secret(void), rare(void);
    volatile int wanted;
    int main(void) { return wanted ? rare() : secret(); }
link:
  used.dll: /dll /export:secret,@5,NONAME used.o
  gone.dll: /dll gone.o
  app.exe: /delayload:used.dll /delayload:gone.dll main.o used.lib gone.lib
expect:
  app.exe:
    imports:
      secret: {ordinal: 5, delayed: true}
run:
  replace: {gone.dll: absent}
  exit: 60
  got:
    - {at: leave main, slots: {secret: used.dll, rare: lazy}}
