#!/bin/sh
# Expected: a local-exec access to a library's thread-local variable is refused, or reads 42.
# Actual: it is accepted, and reads other memory.
# lld refuses the link.
# Usage: sh local-exec-of-import.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__thread int level = 42;
EOF
cat >main.c <<'EOF'
#include <stdio.h>
extern __thread int level;
int main(void) { printf("%d\n", level); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
if ! gcc -B. -ftls-model=local-exec main.c ./lib.so -o app 2>log; then
  cat log
  grep -Eq 'level' log && exit 0
  exit 125
fi
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
