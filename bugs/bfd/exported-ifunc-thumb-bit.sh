#!/bin/sh
# On Arm, a program that is not a PIE takes the address of its own IFUNC, which a library calls.
# Expected: the library's call works. lld links it so.
# Actual: the PLT entry, which is Arm code, is exported with the Thumb bit set, and the call
# crashes.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int f(void); int call(void) { return f(); }' >lib.c
cat >main.c <<'EOF'
static int chosen(void) { return 0; }
static void *resolve(void) { return chosen; }
int f(void) __attribute__((ifunc("resolve")));
int call(void);
int main(void) { int (*volatile p)(void) = f; return p() + call(); }
EOF

command -v qemu-arm >/dev/null || exit 125
arm-linux-gnueabihf-gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
arm-linux-gnueabihf-gcc -B. -mthumb -fno-pic -no-pie main.c ./lib.so -o app || exit 125
qemu-arm -L /usr/arm-linux-gnueabihf ./app || exit 1
