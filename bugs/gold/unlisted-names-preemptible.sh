#!/bin/sh
# A library's dynamic list leaves out a function, which the program also defines.
# Expected: the library calls its own. GNU ld does so.
# Actual: it calls the program's.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int fixed(void) { return 0; } int call(void) { return fixed(); }' >lib.c
echo '{ call; };' >lib.list
echo 'int call(void); int fixed(void) { return 1; } int main(void) { return call(); }' >main.c

gcc -B. -fPIC -shared lib.c -Wl,--dynamic-list=lib.list -o lib.so || exit 125
gcc -B. main.c ./lib.so -o app || exit 125
./app || exit 1
