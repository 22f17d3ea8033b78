#!/bin/sh
# Expected: --gc-sections keeps .kcfi_traps, an SHF_LINK_ORDER section that describes live code.
# Actual: the section is dropped.
# lld is right.
# Usage: sh link-order-section-collected.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
static int zero(void) { return 0; }
int (*volatile call)(void) = zero;
int main(void) { return call(); }
EOF

clang-22 -fsanitize=kcfi -c main.c || exit 125
gcc -B. -Wl,--gc-sections main.o -o app || exit 125
actual=$(readelf -SW app | grep -c kcfi_traps)
echo "expected '1', got '$actual'"
[ "$actual" = 1 ]
