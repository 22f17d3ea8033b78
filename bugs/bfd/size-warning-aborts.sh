#!/bin/sh
# --defsym assigns a name that an object and an earlier library define with different sizes.
# Expected: the link succeeds. lld links it.
# Actual: a warning about the size ends in "internal error, aborting".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'char table[1] = {1};' >lib.c
echo 'char table[8] = {1}, other[16] = {1}; int main(void) { return 0; }' >main.c

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -c main.c || exit 125
gcc -B. -Wl,--defsym=table=other+1,--no-as-needed ./lib.so main.o -o app 2>errors && exit 0
grep -E "internal error" errors && exit 1
exit 125
