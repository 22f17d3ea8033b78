#!/bin/sh
# Expected: each of many AArch64 functions passes on the address that it loads from the GOT, so the
# program counts 0 wrong ones.
# Actual: clang 14 outlines the second half of each load. Those halves are folded, though their
# first halves lead to different pages of the GOT, so some addresses are wrong.
# gold is right.
# Usage: sh folding-splits-got-load.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-aarch64 >/dev/null || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
extern int (*const goals[])(void);
static int wrong;
void use(int tag, int (*goal)(void)) { wrong += goal != goals[tag / 10]; }
void all(void);
int main(void) { all(); printf("%d\n", wrong); }
EOF
cat >users.c <<'EOF'
void use(int, int (*)(void));
#define USER(n, k) void user##n##k(void) { use(n##k, goal##n); }
#define EACH(n) int goal##n(void); USER(n, 1) USER(n, 2) USER(n, 3) USER(n, 4)
#include "each.h"
EOF
cat >goals.c <<'EOF'
#define EACH(n) int goal##n(void) { return 7; } void user##n##1(void);
#include "each.h"
#undef EACH
#define EACH(n) goal##n,
int (*const goals[])(void) = {0,
#include "each.h"
};
#undef EACH
#define EACH(n) user##n##1();
void all(void) {
#include "each.h"
}
EOF

seq -f 'EACH(%g)' 600 >each.h # So many GOT entries cross a page.
clang-14 --target=aarch64-linux-gnu -Oz -fPIC -ffunction-sections -c *.c || exit 125
aarch64-linux-gnu-gcc -B. -Wl,--icf=all main.o users.o goals.o -o app || exit 125
actual=$(qemu-aarch64 -L /usr/aarch64-linux-gnu ./app)
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
