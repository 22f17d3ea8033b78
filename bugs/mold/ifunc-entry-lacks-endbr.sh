#!/bin/sh
# Expected: in a program that claims IBT, a pointer to a function leads to an endbr64.
# Actual: a pointer to an IFUNC leads to a .plt.got entry that has none, so a call through it would
# trap.
# lld is right.
# Usage: sh ifunc-entry-lacks-endbr.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
static int chosen(void) { return 42; }
static void *resolve(void) { return chosen; }
int f(void) __attribute__((ifunc("resolve")));
int (*volatile pointer)(void);
void _start(void) { pointer = f; pointer(); }
EOF

gcc -fcf-protection -fno-pie -c main.c && ./ld -static main.o -o app || exit 125
readelf -n app | grep -q IBT || exit 125
entry=$(objdump -d app | sed -n 's/.*movq *\$\(0x[0-9a-f]*\),.*<pointer>/\1/p')
[ -n "$entry" ] || exit 125
objdump -d --start-address=$((entry)) --stop-address=$((entry + 6)) app | tail -n 3 | tee code
grep -q endbr64 code
