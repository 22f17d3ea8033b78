title: A client records a dylib's install name and versions, and dyld finds it through @rpath
format: macho
rule: macho.install-name
sources:
  lib.c: "int work(void) { return 6; }"
  main.c: "int work(void); int main(void) { return work(); }"
link:
  lib/libwork.dylib: -dylib -install_name @rpath/libwork.dylib -current_version 2.3.4 -compatibility_version 2 lib.o
  app: -rpath @executable_path/lib main.o lib/libwork.dylib
expect:
  lib/libwork.dylib:
    header: {type: dylib, entry: none}
    commands: {id_dylib: "@rpath/libwork.dylib"}
  app:
    needed: ["@rpath/libwork.dylib"]
    commands: {rpath: "@executable_path/lib"}
run: {exit: 6}
