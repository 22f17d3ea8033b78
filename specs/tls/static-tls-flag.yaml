title: A library that uses initial-exec TLS says so in DT_FLAGS
rule: structure.dynamic-tags
sources:
  lib.c: |
    __thread int level __attribute__((tls_model("initial-exec"))) = 42;
    int work(void) { return level; }
link:
  libwork.so: -shared lib.o
expect:
  libwork.so:
    exports: {level: true}
