#!/bin/sh
# A program is linked with -z undefs, and has a call to a function that nothing defines.
# Expected: the program starts, since the call is never made. lld links it so.
# Actual: DT_JMPREL has an R_X86_64_NONE, and the loader refuses the program.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
void missing(void);
int main(int count, char **words) { if (count > 1) missing(); return puts("started") < 0; }
EOF

gcc -B. main.c -Wl,-z,undefs,-z,lazy -o app || exit 125
./app || exit 1
