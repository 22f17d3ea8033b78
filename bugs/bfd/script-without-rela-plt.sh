#!/bin/sh
# A script does not name .rela.plt, and the program has an IFUNC and calls a library.
# Expected: the program starts. lld links it so.
# Actual: DT_JMPREL covers the other relocations too, and the loader refuses them.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
static int chosen(void) { return 0; }
static void *resolve(void) { return chosen; }
int f(void) __attribute__((ifunc("resolve")));
int main(void) { puts("started"); return f(); }
EOF
cat >app.ld <<'EOF'
SECTIONS {
  . = 0x400000 + SIZEOF_HEADERS;
  .text : { *(.text .text.*) }
  . = ALIGN(4096);
  .data : { *(.data .data.*) }
  .bss : { *(.bss) }
}
EOF

gcc -B. -fno-pic -no-pie main.c -Wl,-z,norelro,-z,lazy -T app.ld -o app || exit 125
./app || exit 1
