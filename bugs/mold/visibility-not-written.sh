#!/bin/sh
# Expected: a hidden thread-local variable is still hidden after -r, so a library does not export
# it.
# Actual: -r writes it with default visibility, and the library exports it.
# GNU ld is right.
# Usage: sh visibility-not-written.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__attribute__((visibility("hidden"))) __thread int secret = 1;
int get(void) { return secret; }
EOF

gcc -fPIC -c lib.c || exit 125
./ld -r lib.o -o partial.o || exit 125
gcc -B. -shared partial.o -o lib.so || exit 125
actual=$(readelf --dyn-syms -W lib.so | grep -c secret)
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
