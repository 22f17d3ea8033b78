title: A name with bytes above 127 is hashed as unsigned, so that the loader finds it
rule: export.hashed
matrix:
  - sysv: {STYLE: sysv}
    gnu: {STYLE: gnu}
sources:
  lib.c: |
    int größe = 1, höhe = 2, länge = 3, durée = 4, année = 5, número = 6, размер = 7, 長さ = 14;
  main.c: |
    extern int größe, höhe, länge, durée, année, número, размер, 長さ;
    int main(void) { return größe + höhe + länge + durée + année + número + размер + 長さ; }
link:
  libwords.so: -shared --hash-style=STYLE lib.o
  app: --hash-style=STYLE main.o libwords.so
run:
  exit: 42
