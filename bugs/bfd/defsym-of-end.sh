#!/bin/sh
# --defsym sets a name to _end.
# Expected: the two are equal. lld makes them so.
# Actual: the name has the value that _end had in an earlier layout pass, two pages away.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
extern char heap[], _end[];
char zeros[100];
int main(void) { char *volatile p = heap; printf("%p %p\n", p, _end); return p != _end; }
EOF

gcc -B. -fno-pic -no-pie main.c -Wl,--defsym=heap=_end -o app || exit 125
./app || exit 1
