title: The loader finds a name through either kind of hash table, and has no use for .symtab
rule: export.hashed
sources:
  old.c: "int old(void) { return 1; }"
  new.c: "int new(void) { return 20; }"
  main.c: |
    int old(void), new(void);
    int main(void) { return old() + new(); }
link:
  libold.so: -shared -s --hash-style=sysv old.o
  libnew.so: -shared -s --hash-style=gnu new.o
  app: main.o libold.so libnew.so
expect:
  libold.so:
    dynamic: {hash: present, gnu_hash: absent}
    exports: {old: true}
  libnew.so:
    dynamic: {gnu_hash: present, hash: absent}
    exports: {new: true}
run:
  exit: 21
