title: "VERSION holds a version script"
rule: version.script
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int shown(void) { return 1; }
    int kept_in(void) { return 2; }
  app.ld: |
    VERSION { V1 { global: shown; local: *; }; }
link:
  libv.so: -shared main.o app.ld
expect:
  libv.so:
    exports: {shown: '@@V1', kept_in: false}
