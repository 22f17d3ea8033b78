#!/bin/sh
# Expected: a runtime function that LTO's code calls reaches its helper in a bitcode member, and the
# program prints 42, or the link is refused.
# Actual: the member is extracted after LTO and never compiled. The helper gets address 0 in
# silence.
# GNU ld refuses the link.
# Usage: sh lto-late-bitcode-member.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v llvm-ar-22 >/dev/null || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
volatile unsigned __int128 dividend = 100, divisor = 7;
int main(void) { printf("%d\n", (int)(dividend / divisor)); }
EOF
cat >divide.c <<'EOF'
int helper(void);
unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return helper(); }
EOF
cat >helper.c <<'EOF'
int helper(void) { return 42; }
EOF

clang-22 -O2 -flto -c main.c helper.c && clang-22 -c divide.c || exit 125
llvm-ar-22 rc libruntime.a divide.o helper.o || exit 125
if ! clang-22 --ld-path=./ld -flto -no-pie -static-libgcc main.o libruntime.a -o app 2>log; then
  cat log
  grep -Eq 'helper' log && exit 0
  exit 125
fi
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
