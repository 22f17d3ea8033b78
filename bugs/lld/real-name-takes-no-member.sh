#!/bin/sh
# Expected: a strong reference to __real_level extracts the member that defines level. It prints 42.
# Actual: it extracts nothing if level has a weak reference too, and the link is refused.
# GNU ld is right.
# Usage: sh real-name-takes-no-member.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
__attribute__((weak)) int level(void);
int main(void) { printf("%d\n", level ? level() : 0); }
EOF
cat >wrapper.c <<'EOF'
int __real_level(void);
int __wrap_level(void) { return __real_level() + 1; }
EOF
cat >level.c <<'EOF'
int level(void) { return 41; }
EOF

gcc -c main.c wrapper.c level.c && ar rc liblevel.a level.o || exit 125
if ! gcc -B. -Wl,--wrap=level main.o wrapper.o liblevel.a -o app 2>log; then
  cat log
  grep -Eq 'undefined symbol: level' log && exit 1
  exit 125
fi
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
