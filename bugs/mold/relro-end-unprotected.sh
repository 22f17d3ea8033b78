#!/bin/sh
# Expected: under -z separate-loadable-segments, a store to relocated constant data faults.
# Actual: PT_GNU_RELRO does not reach the end of its page, so the loader protects nothing.
# lld is right.
# Usage: sh relro-end-unprotected.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
const char *const names[] = {"one", "two"};
static void caught(int number) { _exit(write(1, "protected\n", 10) < 0); }
int main(void) {
  const char **volatile place = (const char **)names;
  signal(SIGSEGV, caught);
  *place = 0;
  puts("writable");
}
EOF

gcc -B. -fPIE -pie -Wl,-z,relro,-z,separate-loadable-segments main.c -o app || exit 125
actual=$(./app)
echo "expected 'protected', got '$actual'"
[ "$actual" = protected ]
