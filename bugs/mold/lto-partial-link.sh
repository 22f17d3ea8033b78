#!/bin/sh
# Expected: -r on an LTO object keeps its global functions for a later link.
# Actual: the compiler is told that the output is a program, and removes them.
# GNU ld is right.
# Usage: sh lto-partial-link.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v llvm-nm-22 >/dev/null || exit 125

cat >level.c <<'EOF'
int level(void) { return 42; }
EOF

clang-22 -O2 -flto -c level.c || exit 125
clang-22 --ld-path=./ld -flto -r level.o -o partial.o || exit 125
actual=$(llvm-nm-22 partial.o | grep -c ' T level$')
echo "expected '1', got '$actual'"
[ "$actual" = 1 ]
