#!/bin/sh
# Expected: after -r, each __patchable_function_entries section still describes its own function.
# Actual: -r joins the sections of two functions, so a later --gc-sections drops the entry of a live
# one.
# lld is right.
# Usage: sh partial-link-order-joined.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
int unused(void) { return 1; }
int main(void) { return 0; }
EOF

clang-22 -ffunction-sections -fpatchable-function-entry=2 -c main.c || exit 125
./ld -r main.o -o partial.o || exit 125
actual=$(readelf -SW partial.o | grep -c ' __patchable_function_entries')
echo "expected 2 sections, got $actual"
[ "$actual" = 2 ]
