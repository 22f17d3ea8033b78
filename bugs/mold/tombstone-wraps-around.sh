#!/bin/sh
# Expected: an exception passes through an i386 library that has an empty function, and it prints 42.
# Actual: the empty function's row in .eh_frame_hdr wraps around and hides all others, so it aborts.
# GNU ld is right.
# Usage: sh tombstone-wraps-around.sh LINKER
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

i686-linux-gnu-gcc -B. -O2 -fexceptions -fPIC -shared pass.c -o lib.so || exit 125
i686-linux-gnu-g++ main.cc ./lib.so -o app || exit 125
# It runs natively, as the library must be loaded above 2 GiB. Linux does that by default.
libraries=/usr/i686-linux-gnu/lib
$libraries/ld-linux.so.2 --version >/dev/null || exit 125
actual=$($libraries/ld-linux.so.2 --library-path $libraries ./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
