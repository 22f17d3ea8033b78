#!/bin/sh
# Expected: --gdb-index lists both units of an object that has two .debug_info sections.
# Actual: it lists only the last, so gdb cannot find the other's functions.
# gold is right.
# Usage: sh gdb-index-last-unit-only.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >one.c <<'EOF'
int one(void) { return 1; }
EOF
cat >main.c <<'EOF'
int one(void);
int main(void) { return one(); }
EOF

gcc -g -ggnu-pubnames -c one.c main.c || exit 125
ld.bfd -r --unique=.debug_info one.o main.o -o both.o || exit 125
gcc -B. -Wl,--gdb-index both.o -o app || exit 125
readelf --debug-dump=gdb_index app | sed -n '/^CU table/,/^$/p' | tee units
actual=$(grep -c 0x units)
echo "expected '2', got '$actual'"
[ "$actual" = 2 ]
