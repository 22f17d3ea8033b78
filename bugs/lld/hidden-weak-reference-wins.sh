#!/bin/sh
# Expected: a name that has a strong reference and a hidden one, and that only a library defines, is
# refused.
# Actual: a hidden weak reference makes the strong one weak, and the program calls address 0.
# GNU ld is right.
# Usage: sh hidden-weak-reference-wins.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level(void) { return 0; }
EOF
cat >main.c <<'EOF'
int level(void);
int main(void) { return level(); }
EOF
cat >probe.c <<'EOF'
__attribute__((weak, visibility("hidden"))) int level(void);
int has_level(void) { return level != 0; }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -c main.c probe.c || exit 125
if ! gcc -B. main.o -Wl,--no-as-needed ./lib.so probe.o -o app 2>log; then
  cat log
  grep -Eq 'level' log && exit 0
  exit 125
fi
./app || exit 1
