#!/bin/sh
# A static i386 program takes the address of its own IFUNC with R_386_GOTOFF.
# Expected: a call through the pointer works. lld links it so.
# Actual: the pointer is 12 bytes off.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
static int chosen(void) { return 0; }
static void *resolve(void) { return chosen; }
static int f(void) __attribute__((ifunc("resolve")));
int main(void) { int (*volatile p)(void) = f; return p(); }
EOF

i686-linux-gnu-gcc -B. -fPIE -static main.c -o app || exit 125
./app || exit 1
