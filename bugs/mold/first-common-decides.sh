#!/bin/sh
# Expected: a COMMON variable is as large as its largest definition, 256 bytes.
# Actual: it has the size of the first definition, 4 bytes, so stores to it overwrite its
# neighbours.
# GNU ld is right.
# Usage: sh first-common-decides.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
int buffer[1];
int main(void) { return buffer[0]; }
EOF
cat >large.c <<'EOF'
int buffer[64];
EOF

gcc -fcommon -c main.c large.c || exit 125
gcc -B. main.o large.o -o app || exit 125
actual=$(readelf -sW app | awk '$8 == "buffer" { print $3 }')
echo "expected '256', got '$actual'"
[ "$actual" = 256 ]
