#!/bin/sh
# On Arm, a program that is not a PIE is compiled with -fropi, and so takes the distance to a
# library's function for its address.
# Expected: the program and the library agree on the address. lld makes the PLT entry canonical.
# Actual: the program has the PLT entry's address, and the library has the function's.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'void f(void) {} void *address(void) { return f; }' >lib.c
echo 'void f(void), *address(void); int main(void) { return f != address(); }' >main.c

command -v qemu-arm >/dev/null || exit 125
arm-linux-gnueabihf-gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
clang --target=arm-linux-gnueabihf -fno-pic -fropi -c main.c || exit 125
arm-linux-gnueabihf-gcc -B. -no-pie main.o ./lib.so -o app || exit 125
qemu-arm -L /usr/arm-linux-gnueabihf ./app || exit 1
