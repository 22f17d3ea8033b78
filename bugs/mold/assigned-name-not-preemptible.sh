#!/bin/sh
# Expected: a name that --defsym gives a library's function can be preempted, like its other
# exports.
# Actual: the library exports the name, but binds its own calls to it.
# GNU ld is right.
# Usage: sh assigned-name-not-preemptible.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int hook(void);
int default_hook(void) { return 1; }
int ask(void) { return hook(); }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int hook(void) { return 2; }
int ask(void);
int main(void) { printf("expected 2, got %d\n", ask()); return ask() != 2; }
EOF

gcc -B. -fPIC -shared -Wl,--defsym=hook=default_hook lib.c -o lib.so || exit 125
gcc main.c ./lib.so -o app || exit 125
./app || exit 1
