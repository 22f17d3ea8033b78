#!/bin/sh
# Expected: --oformat binary puts .data at its load address, so the image has 260 bytes.
# Actual: it is put at its run address, and the image is as large as the distance from ROM to RAM.
# GNU ld is right.
# Usage: sh binary-ignores-load-address.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
int level = 42;
void _start(void) { for (;;) level++; }
EOF
cat >app.ld <<'EOF'
SECTIONS {
  .text 0x10000 : { *(.text) }
  .data 0x20000 : AT(0x10100) { *(.data) }
  /DISCARD/ : { *(.eh_frame .note.*) }
}
EOF

gcc -fno-pic -c main.c || exit 125
./ld --oformat binary -T app.ld main.o -o app.bin || exit 125
actual=$(wc -c <app.bin)
echo "expected '260', got '$actual'"
[ "$actual" = 260 ]
