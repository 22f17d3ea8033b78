#!/bin/sh
# Expected: code that gcc compiles with -mtls-size=12 is linked, and prints 42.
# Actual: R_AARCH64_TLSLE_ADD_TPREL_LO12, which AAELF64 defines, is refused as unknown.
# GNU ld is right.
# Usage: sh aarch64-tls-size-12.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-aarch64 >/dev/null || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
__thread int level = 42;
int main(void) { printf("%d\n", level); }
EOF

aarch64-linux-gnu-gcc -mtls-size=12 -c main.c || exit 125
if ! aarch64-linux-gnu-gcc -B. main.o -o app 2>log; then
  cat log
  grep -Eq 'unknown relocation' log && exit 1
  exit 125
fi
actual=$(qemu-aarch64 -L /usr/aarch64-linux-gnu ./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
