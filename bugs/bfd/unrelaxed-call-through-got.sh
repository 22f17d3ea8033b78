#!/bin/sh
# A program has its own __tls_get_addr, as one with a static C library may. Its code is compiled
# with -fPIC -fno-plt, and it is linked with --no-relax.
# Expected: the link succeeds. lld links it.
# Actual: an assertion fails in elf64-x86-64.c.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo '__thread int level; int main(void) { return level; }' >main.c
echo 'void *__tls_get_addr(void *index) { return index; }' >tls.c

gcc -fPIC -fno-plt -c main.c tls.c || exit 125
gcc -B. main.o tls.o -Wl,--no-relax -o app 2>errors && exit 0
grep -E "assertion fail" errors && exit 1
exit 125
