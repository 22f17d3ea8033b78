#!/bin/sh
# Under --allow-multiple-definition, the definition that loses is hidden, and its object uses it.
# Expected: the most constraining visibility applies (gABI, Symbol Visibility). lld links it so.
# Actual: the symbol stays preemptible, and -fPIC code is refused with "recompile with -fPIC".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int level = 1;' >first.c
cat >second.c <<'EOF'
__attribute__((visibility("hidden"))) int level = 2; int get(void) { return level; }
EOF

gcc -fPIC -c first.c second.c || exit 125
gcc -B. -shared -Wl,--allow-multiple-definition first.o second.o -o lib.so 2>errors && exit 0
grep -E "recompile with -fPIC" errors && exit 1
exit 125
