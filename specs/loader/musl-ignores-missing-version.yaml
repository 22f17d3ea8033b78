title: musl runs a program against a library that lacks the version that it was linked against
rule: load.version
loader: musl
sources:
  v1.map: "V1 { global: api; };"
  v2.map: "V2 { global: api; };"
  older.c: int api(void) { return 3; }
  current.c: int api(void) { return 4; }
  main.c: |
    int api(void);
    int main(void) { return api(); }
link:
  libolder.so: -shared -soname libapi.so --version-script v1.map older.o
  libapi.so: -shared -soname libapi.so --version-script v2.map current.o
  app: -pie -z lazy main.o libapi.so
run:
  replace: {libapi.so: libolder.so}
  exit: 3
