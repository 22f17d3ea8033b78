#!/bin/sh
# Expected: an exception passes through a function that follows an empty one. The program prints 42.
# Actual: .eh_frame_hdr lists only the empty function's FDE, and the program is terminated.
# GNU ld is right.
# Usage: sh empty-function-hides-frame.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >pass.c <<'EOF'
void never(void) { __builtin_unreachable(); }
int pass(void (*f)(void)) { f(); return 0; }
EOF
cat >main.cc <<'EOF'
#include <cstdio>
extern "C" int pass(void (*)());
int main() { try { pass([] { throw 42; }); } catch (int thrown) { std::printf("%d\n", thrown); } }
EOF

gcc -O1 -fexceptions -c pass.c || exit 125
g++ -B. main.cc pass.o -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
