title: Initialisers run in the order of the files, a dylib's first
format: macho
rule: macho.initialisers
sources:
  say.h: |
    int puts(const char *);
    #define SAY(text) __attribute__((constructor)) static void say(void) { puts(text); }
  lib.c: "#include \"say.h\"\nSAY(\"library\")"
  early.c: "#include \"say.h\"\nSAY(\"early\")"
  main.c: "#include \"say.h\"\nSAY(\"late\") int main(void) { puts(\"main\"); return 0; }"
matrix:
  - pointers: {}
    offsets: {OPTION: -init_offsets, needs: -init_offsets}
link:
  libfirst.dylib: -dylib lib.o
  app: OPTION early.o main.o libfirst.dylib
run: {stdout: "library\nearly\nlate\nmain\n"}
