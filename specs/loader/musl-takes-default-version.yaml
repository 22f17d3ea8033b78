title: With musl, an old program gets the default version of a function from a newer library
rule: load.version
loader: musl
sources:
  v1.map: "V1 { global: api; };"
  v2.map: "V1 { }; V2 { } V1;"
  first.c: int api(void) { return 1; }
  newer.c: |
    int old_api(void) { return 11; }
    int new_api(void) { return 22; }
    __asm__(".symver old_api, api@V1; .symver new_api, api@@V2");
  main.c: |
    int api(void);
    int main(void) { return api(); }
link:
  libapi.so: -shared -soname libapi.so --version-script v1.map first.o
  libnewer.so: -shared -soname libapi.so --version-script v2.map newer.o
  app: -pie main.o libapi.so
run:
  replace: {libapi.so: libnewer.so}
  exit: 22
