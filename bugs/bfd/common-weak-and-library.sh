#!/bin/sh
# One name is weak in an object, COMMON in the next, and initialised in a library.
# Expected: the link succeeds. lld links it.
# Actual: the linker crashes, or reports an unresolvable relocation.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int level = 1;' >lib.c
echo '__attribute__((weak)) int level = 1; int main(void) { return level > 1; }' >main.c
echo 'int level;' >common.c

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -fPIC -fcommon -c main.c common.c || exit 125
gcc -B. main.o common.o -Wl,--no-as-needed ./lib.so -o app 2>errors && exit 0
grep -E "signal 11|unresolvable" errors && exit 1
exit 125
