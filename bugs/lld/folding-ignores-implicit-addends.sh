#!/bin/sh
# Expected: two i386 functions that return different strings are not folded. It prints "one two".
# Actual: the addends in the code are ignored when the strings are compared, so the two are folded.
# mold is right.
# Usage: sh folding-ignores-implicit-addends.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-i386 >/dev/null || exit 125

cat >one.c <<'EOF'
const char *one_prefix(void) { return "prefix"; }
const char *one(void) { return "one"; }
EOF
cat >two.c <<'EOF'
const char *two_prefix(void) { return "prefix"; }
const char *two(void) { return "two"; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
const char *one(void), *two(void);
int main(void) { printf("%s %s\n", one(), two()); }
EOF

clang-22 --target=i686-linux-gnu -O1 -fno-pic -ffunction-sections -c one.c two.c main.c || exit 125
i686-linux-gnu-gcc -B. -no-pie -Wl,--icf=safe main.o one.o two.o -o app || exit 125
actual=$(qemu-i386 -L /usr/i686-linux-gnu ./app)
echo "expected 'one two', got '$actual'"
[ "$actual" = "one two" ]
