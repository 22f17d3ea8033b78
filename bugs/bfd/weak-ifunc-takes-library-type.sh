#!/bin/sh
# An inline function has target clones, and so is a weak IFUNC. An earlier library has it as a plain
# function.
# Expected: the call returns 42. lld does so.
# Actual: the symbol keeps the library's type, so the call runs the resolver and returns an address.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'inline int answer() { return 42; } int other() { return answer(); }' >lib.cc
cat >main.cc <<'EOF'
#include <cstdio>
__attribute__((target_clones("avx2", "default"))) inline int answer() { return 42; }
int main() { std::printf("%d\n", answer()); return answer() != 42; }
EOF

g++ -B. -fPIC -shared lib.cc -o lib.so || exit 125
clang++-22 -c main.cc && g++ -B. -Wl,--no-as-needed ./lib.so main.o -o app || exit 125
./app || exit 1
