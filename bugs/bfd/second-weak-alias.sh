#!/bin/sh
# A library's variable has two weak aliases. The program uses one, and the library uses the other.
# Expected: the copy relocation moves all three names, so the library reads 7. lld does so.
# Actual: the second alias stays in the library, which reads 0.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int count;
extern int first __attribute__((weak, alias("count")));
extern int second __attribute__((weak, alias("count")));
int get(void) { return second; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
extern int first;
int get(void);
int main(void) { first = 7; printf("the library reads %d\n", get()); return get() != 7; }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
gcc -B. -fno-pic -no-pie main.c ./lib.so -o app || exit 125
./app || exit 1
