#!/bin/sh
# Expected: a large-model PIE that reaches a library's variable directly prints 42, or is refused.
# Actual: R_X86_64_GOTOFF64 gets no copy relocation, and the program reads other memory.
# GNU ld refuses the link.
# Usage: sh got-offset-of-import.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level = 42;
EOF
cat >main.c <<'EOF'
#include <stdio.h>
extern int level;
int main(void) { printf("%d\n", level); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
clang-22 -mcmodel=large -fPIE -fdirect-access-external-data -c main.c || exit 125
if ! gcc -B. -pie main.o ./lib.so -o app 2>log; then
  cat log
  grep -Eq 'GOTOFF64' log && exit 0
  exit 125
fi
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
