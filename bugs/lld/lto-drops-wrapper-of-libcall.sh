#!/bin/sh
# Expected: under LTO, --wrap=__udivti3 diverts a 128-bit division to the wrapper. It prints 42.
# Actual: the wrapper is removed before the call is generated, and the link is refused.
# mold is right.
# Usage: sh lto-drops-wrapper-of-libcall.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
volatile unsigned __int128 dividend = 100, divisor = 7;
int main(void) { printf("%d\n", (int)(dividend / divisor)); }
EOF
cat >wrapper.c <<'EOF'
unsigned __int128 __wrap___udivti3(unsigned __int128 a, unsigned __int128 b) { return 42; }
EOF

clang-22 -O2 -flto -c main.c wrapper.c || exit 125
if ! clang-22 --ld-path=./ld -flto -Wl,--wrap=__udivti3 main.o wrapper.o -o app 2>log; then
  cat log
  grep -Eq '__wrap___udivti3' log && exit 1
  exit 125
fi
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
