#!/bin/sh
# Expected: a fixed program that uses a library's absolute symbol prints its value, 0x1000, or is
# refused.
# Actual: the symbol is copied as if it were a variable. mold 2.40 crashes, and 2.42 gives it
# another value.
# lld refuses the link.
# Usage: sh copy-of-number.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int unused;
EOF
cat >main.c <<'EOF'
#include <stdio.h>
extern char limit[];
int main(void) { printf("%p\n", limit); }
EOF

gcc -B. -fPIC -shared -Wl,--defsym=limit=0x1000 lib.c -o lib.so || exit 125
if ! gcc -B. -fno-pic -no-pie main.c ./lib.so -o app 2>log; then
  cat log
  grep -q 'terminated with signal' log && exit 1
  grep -q limit log && exit 0
  exit 125
fi
actual=$(./app)
echo "expected '0x1000', got '$actual'"
[ "$actual" = 0x1000 ]
