#!/bin/sh
# Expected: a PIE whose only dynamic relocation is for a GOT entry of a far variable has a whole
# dynamic section, and runs.
# Actual: the entry is added after .dynamic was sized, so its tags overrun it and DT_NULL is lost.
# mold is right.
# Usage: sh late-got-entry-overruns-dynamic.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
extern char far[];
void _exit(int);
void _start(void) { _exit(far[0]); }
EOF
cat >gap.c <<'EOF'
char gap[0x80000000];
EOF
cat >far.c <<'EOF'
char far[0x100000];
EOF

gcc -fPIC -mcmodel=medium -c main.c gap.c far.c || exit 125
gcc -B. -pie -nostdlib main.o gap.o far.o -l:libc.a -o app || exit 125
readelf -d app
./app || exit 1
