#!/bin/sh
# An archive of LLVM bitcode is found by -l, and nothing needs its first member.
# Expected: that member is left out. lld does so.
# Actual: it is given to the compiler, and its constructor runs.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >spare.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
__attribute__((constructor)) static void spare(void) { puts("the spare member ran"); exit(1); }
EOF
echo 'int needed(void) { return 0; }' >needed.c
echo 'int needed(void); int main(void) { return needed(); }' >main.c

clang -flto -c spare.c needed.c main.c && ar rcs libparts.a spare.o needed.o || exit 125
clang -flto --ld-path=./ld main.o -L. -lparts -o app || exit 125
./app || exit 1
