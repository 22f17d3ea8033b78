#!/bin/sh
# Expected: a program that is linked from libc.a alone runs, whether or not -static is given.
# Actual: __rela_iplt_start and __rela_iplt_end are zero, so no IFUNC is resolved and it crashes.
# GNU ld is right.
# Usage: sh static-without-option.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int main(void) { puts("42"); }
EOF

gcc -B. -no-pie -nodefaultlibs -Wl,--no-dynamic-linker main.c \
  '-Wl,-(' -l:libc.a -lgcc -lgcc_eh '-Wl,-)' -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
