#!/bin/sh
# A PIE takes the address of its own IFUNC in code and in data.
# Expected: the two pointers are equal. lld makes them so.
# Actual: code has the PLT entry's address, and data has the resolver's result.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
static int chosen(void) { return 0; }
static void *resolve(void) { return chosen; }
static int f(void) __attribute__((ifunc("resolve")));
int (*in_data)(void) = f;
int main(void) { printf("%p %p\n", f, in_data); return f != in_data; }
EOF

gcc -B. -fPIE -pie main.c -o app || exit 125
./app || exit 1
