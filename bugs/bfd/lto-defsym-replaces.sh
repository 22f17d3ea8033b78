#!/bin/sh
# Under LTO, --defsym sets a function's name to another function of the same object.
# Expected: calls reach the other function, as they do without LTO. lld does so.
# Actual: the compiler is told that the old definition prevails, and calls reach that.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int level(void) { return 1; } int other(void) { return 0; }' >level.c
echo 'int level(void); int main(void) { return level(); }' >main.c

clang -O2 -flto --ld-path=./ld main.c level.c -Wl,--defsym=level=other -o app || exit 125
./app || exit 1
