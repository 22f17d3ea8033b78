#!/bin/sh
# Expected: --whole-archive -lplugin links every member, though -lplugin came before too. It prints
# 42.
# Actual: the second -lplugin is ignored, and the member's constructor is lost.
# GNU ld is right.
# Usage: sh repeated-library-ignored.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >plugin.c <<'EOF'
extern int level;
__attribute__((constructor)) static void start(void) { level = 42; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int level;
int main(void) { printf("%d\n", level); }
EOF

gcc -c plugin.c main.c && ar rc libplugin.a plugin.o || exit 125
gcc -B. main.o -L. -lplugin -Wl,--whole-archive -lplugin -Wl,--no-whole-archive -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
