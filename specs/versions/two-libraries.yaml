title: Versions of one name in two libraries are demanded of each apart, for a copied variable too
rule: version.import
sources:
  a.c: "int level = 40;"
  b.c: "int step(void) { return 2; }"
  api.map: "V1 { global: *; };"
  main.c: "extern int level; int step(void); int main(void) { return level + step(); }"
link:
  liba.so: -shared -soname liba.so --version-script=api.map a.o
  libb.so: -shared -soname libb.so --version-script=api.map b.o
  app: main.o liba.so libb.so
run:
  exit: 42
