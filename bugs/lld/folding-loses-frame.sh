#!/bin/sh
# Expected: a function keeps its unwind record under --icf, so an exception passes it. It prints 42.
# Actual: it is folded into a twin that has no record, and the program is terminated.
# mold is right.
# Usage: sh folding-loses-frame.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >bare.c <<'EOF'
int bare(void (*f)(void)) { f(); return 0; }
EOF
cat >pass.c <<'EOF'
int pass(void (*f)(void)) { f(); return 0; }
EOF
cat >main.cc <<'EOF'
#include <cstdio>
extern "C" int pass(void (*)());
int main() { try { pass([] { throw 42; }); } catch (int thrown) { std::printf("%d\n", thrown); } }
EOF

clang-22 -O1 -fno-asynchronous-unwind-tables -c bare.c || exit 125
clang-22 -O1 -fexceptions -c pass.c || exit 125
g++ -B. -Wl,--icf=all main.cc bare.o pass.o -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
