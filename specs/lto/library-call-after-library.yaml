title: A call that only generated code makes is met by an archive, or by a later --as-needed library
rule: archive.first-wins
arch: x86_64
lto: clang
sources:
  main.c: |
    volatile unsigned __int128 dividend = 100, divisor = 7;
    int main(void) { return dividend / divisor; }
  member.c:
    text: "unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return 42; }"
    cflags: -fno-lto
  shared.c:
    text: "unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return 42; }"
    cflags: -fno-lto -O0
  other.c:
    text: "int other;"
    cflags: -fno-lto
link:
  libother.so: -shared other.o
  libdivide.a: member.o
  libshared.so: -shared shared.o
  app: main.o libother.so libdivide.a --as-needed libshared.so
run: {exit: 42}
