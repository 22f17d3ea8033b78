#!/bin/sh
# Expected: a library can take the address of its own IFUNC, and call through it.
# Actual: on Arm, if the IFUNC cannot be preempted, the code reads the wrong GOT entry, and the
# program crashes.
# GNU ld is right.
# Usage: sh arm-ifunc-got-offset.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
static int chosen(void) { return 42; }
static void *resolve(void) { return chosen; }
int f(void) __attribute__((ifunc("resolve")));
int ask(void) { int (*volatile taken)(void) = f; return taken(); }
EOF
cat >main.c <<'EOF'
int ask(void);
int main(void) { return ask() != 42; }
EOF

arm-linux-gnueabihf-gcc -B. -fPIC -shared -Wl,-Bsymbolic lib.c -o lib.so || exit 125
arm-linux-gnueabihf-gcc main.c ./lib.so -o app || exit 125
qemu-arm -L /usr/arm-linux-gnueabihf ./app || exit 1
