#!/bin/sh
# On AArch64, an object with a local-exec TLS access is linked into a library.
# Expected: the link is refused, as it is on x86-64. lld refuses it.
# Actual: it is accepted, and the library reads the program's thread-local storage.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo '__thread int level = 1; int get(void) { return level; }' >lib.c
cat >main.c <<'EOF'
#include <stdio.h>
__thread int mine = 2;
int get(void);
int main(void) { printf("the library reads %d\n", get()); return get() != 1; }
EOF

command -v qemu-aarch64 >/dev/null && aarch64-linux-gnu-gcc -fPIE -c lib.c || exit 125
aarch64-linux-gnu-gcc -B. -shared lib.o -o lib.so || exit 0
aarch64-linux-gnu-gcc -B. main.c ./lib.so -o app || exit 125
qemu-aarch64 -L /usr/aarch64-linux-gnu ./app || exit 1
