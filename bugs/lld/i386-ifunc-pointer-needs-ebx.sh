#!/bin/sh
# Expected: a library can call an i386 PIE's IFUNC through a pointer, and the program prints 42.
# Actual: the pointer leads to a PLT entry that needs the PIE's GOT in %ebx, and the call crashes.
# GNU ld is right.
# Usage: sh i386-ifunc-pointer-needs-ebx.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-i386 >/dev/null || exit 125

cat >lib.c <<'EOF'
#include <stdlib.h>
int call(int (*f)(void)) { srand(1); /* This loads the library's GOT into %ebx. */ return f(); }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
static int plain(void) { return 42; }
static int (*choose(void))(void) { return plain; }
static int work(void) __attribute__((ifunc("choose")));
int (*pointer)(void) = work;
int call(int (*)(void));
int main(void) { printf("%d\n", call(pointer)); }
EOF

i686-linux-gnu-gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
i686-linux-gnu-gcc -B. -fPIE -pie main.c ./lib.so -o app || exit 125
actual=$(qemu-i386 -L /usr/i686-linux-gnu ./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
