#!/bin/sh
# Expected: under --wrap=level, a call of level extracts the member that has the wrapper. It prints
# 42.
# Actual: if level is defined weakly, the reference to __wrap_level is weak, and the call goes to 0.
# GNU ld is right.
# Usage: sh wrapper-takes-definition-binding.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int level(void);
int main(void) { printf("%d\n", level()); }
EOF
cat >level.c <<'EOF'
__attribute__((weak)) int level(void) { return 1; }
EOF
cat >wrapper.c <<'EOF'
int __wrap_level(void) { return 42; }
EOF

gcc -c main.c level.c wrapper.c && ar rc libwrapper.a wrapper.o || exit 125
gcc -B. -Wl,--wrap=level main.o level.o libwrapper.a -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
