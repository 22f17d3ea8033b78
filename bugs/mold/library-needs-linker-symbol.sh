#!/bin/sh
# Expected: a library may refer to __stop_set, which the linker defines in the program and is asked
# to export. The program prints 42.
# Actual: undefined names of libraries are checked before the linker defines its own, and the link
# is refused.
# GNU ld is right.
# Usage: sh library-needs-linker-symbol.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
extern int __stop_set[];
int last(void) { return __stop_set[-1]; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
__attribute__((section("set"), used)) static int item = 42;
extern int __stop_set[];
int last(void);
int main(void) { printf("%d\n", last()); return __stop_set != &item + 1; }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
if ! gcc -B. -Wl,-z,start-stop-visibility=protected main.c ./lib.so -o app 2>log; then
  cat log
  grep -Eq '__stop_set' log && exit 1
  exit 125
fi
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
