#!/bin/sh
# Expected: a library's reference to level@V1 extracts no member that has a plain level. It prints
# 1.
# Actual: the version is ignored, the member is extracted, and its definition preempts the right
# one.
# GNU ld is right.
# Usage: sh library-reference-loses-version.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >base.c <<'EOF'
int level(void) { return 1; }
EOF
cat >base.map <<'EOF'
V1 { level; };
EOF
cat >user.c <<'EOF'
int level(void);
int ask(void) { return level(); }
EOF
cat >member.c <<'EOF'
int level(void) { return 2; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int ask(void);
int main(void) { printf("%d\n", ask()); }
EOF

gcc -B. -fPIC -shared base.c -Wl,--version-script=base.map -o base.so || exit 125
gcc -B. -fPIC -shared user.c ./base.so -o user.so || exit 125
gcc -c member.c && ar rc libmember.a member.o || exit 125
gcc -B. main.c ./user.so libmember.a ./base.so -o app || exit 125
actual=$(./app)
echo "expected '1', got '$actual'"
[ "$actual" = 1 ]
