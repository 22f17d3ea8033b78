title: A hidden or internal name is out of the reach of musl's loader, which does not read st_other
rule: visibility.hidden-not-exported
loader: musl
matrix:
  - hidden: {MARK: hidden}
    internal: {MARK: internal}
sources:
  keeper.c: '__attribute__((visibility("MARK"))) int secret = 42; int tell(void) { return secret; }'
  seeker.c: "extern int secret __attribute__((weak)); int finds(void) { return &secret != 0; }"
  main.c: "int tell(void), finds(void); int main(void) { return finds() ? 1 : tell(); }"
link:
  libkeeper.so: -shared keeper.o
  libseeker.so: -shared seeker.o
  app: main.o libseeker.so libkeeper.so
run:
  exit: 42
