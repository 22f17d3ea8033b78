# In a shared object, --dynamic-list names the symbols that can be interposed; the rest bind locally.
rules: [export.symbolic, export.preemptible]
has_bug: [gold-2.31, gold-2.40, mold-1.10]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-2.40]
prepare:
  - gcc -fPIC -c lib.c
link: gcc -shared -nostdlib lib.o -Wl,--dynamic-list=list.txt
sources:
  lib.c: |2
    int hook(void) { return 1; }
    int fixed(void) { return 2; }
    int report(void) { return hook() * 10 + fixed(); }
  list.txt: |2
    { hook; report; };
  main.c: |2
    #include <stdio.h>
    int hook(void) { return 7; }
    int fixed(void) { return 8; }
    int report(void);
    int main(void) { printf("%d\n", report()); }
