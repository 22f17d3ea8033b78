title: -rpath writes either DT_RUNPATH or DT_RPATH
rule: library.soname
sources:
  level.c: |
    int level(void) { return 7; }
link:
  liblevel.so: -shared -rpath /opt/level level.o
when:
  - dialect: {rpath-tag: runpath}
    expect:
      liblevel.so:
        dynamic: {runpath: /opt/level}
  - dialect: {rpath-tag: rpath}
    expect:
      liblevel.so:
        dynamic: {rpath: /opt/level, runpath: absent}
