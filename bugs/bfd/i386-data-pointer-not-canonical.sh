#!/bin/sh
# Expected: a pointer in a program's data equals the address that the library takes of the same
# function.
# Actual: on i386, in a program that is not a PIE, the pointer is a PLT entry of which the library
# is not told.
# lld is right.
# Usage: sh i386-data-pointer-not-canonical.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int f(void) { return 0; }
void *address(void) { return f; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int f(void);
void *address(void);
int call(void) { return f(); }
int (*pointer)(void) = f;
int main(void) { printf("%p %p\n", pointer, address()); return pointer != address(); }
EOF

i686-linux-gnu-gcc -fPIC -shared lib.c -o lib.so || exit 125
i686-linux-gnu-gcc -B. -fno-pie -no-pie main.c ./lib.so -o app || exit 125
qemu-i386 -L /usr/i686-linux-gnu -E LD_LIBRARY_PATH=/usr/i686-linux-gnu/lib ./app || exit 1
