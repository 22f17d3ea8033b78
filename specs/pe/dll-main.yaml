title: DllMain runs before the code that imports from its DLL, and again at the end in reverse
format: pe
rule: load.init-order
sources:
  say.h: |
    void *GetStdHandle(int);
    int WriteFile(void *, const void *, unsigned, unsigned *, void *);
    static void say(const char *line) {
      unsigned size = 0;
      while (line[size]) size++;
      WriteFile(GetStdHandle(-11), line, size, &size, 0);
    }
  low.c: |
    #include "say.h"
    int DllMain(void *self, int reason, void *_) { say(reason ? "+low " : "-low"); return 1; }
    __declspec(dllexport) int low(void) { return 1; }
  high.c: |
    #include "say.h"
    int low(void);
    int DllMain(void *self, int reason, void *_) { say(reason ? "+high " : "-high "); return 1; }
    __declspec(dllexport) int high(void) { return low() + 1; }
  main.c: |
    #include "say.h"
    int high(void);
    int main(void) { say("main "); return high(); }
link:
  low.dll: /dll low.o
  high.dll: /dll high.o low.lib
  app.exe: main.o high.lib
run: {exit: 2, stdout: +low +high main -high -low}
