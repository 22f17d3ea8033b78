#!/bin/sh
# Expected: a library that takes the address of its own IFUNC can be loaded.
# Actual: under -z nocombreloc, the relocation that calls the resolver comes before those of the GOT
# entries that the resolver reads.
# mold is right.
# Usage: sh resolver-runs-too-early.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__attribute__((target_clones("avx2", "default"))) int square(int x) { return x * x; }
int ask(void) { int (*volatile taken)(int) = square; return taken(3); }
EOF
cat >main.c <<'EOF'
int ask(void);
int main(void) { return ask() != 9; }
EOF

clang-22 -fPIC -c lib.c && gcc -B. -shared -Wl,-z,nocombreloc lib.o -o lib.so || exit 125
gcc main.c ./lib.so -o app || exit 125
readelf -rW lib.so | grep square
./app || exit 1
