#!/bin/sh
# A library takes an LTO member from an archive, and is linked with --exclude-libs.
# Expected: the member's function is not exported. GNU ld hides it.
# Actual: it is exported.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int inner(void) { return 0; }' >inner.c
echo 'int inner(void); int outer(void) { return inner(); }' >outer.c

gcc -fPIC -flto -c inner.c && gcc-ar rcs libinner.a inner.o || exit 125
gcc -B. -fPIC -flto -shared outer.c libinner.a -Wl,--exclude-libs,ALL -o lib.so || exit 125
readelf -W --dyn-syms lib.so >symbols || exit 125
! grep -w inner symbols
