#!/bin/sh
# Expected: in a library that binds __tls_get_addr itself, the call that -fno-plt pads stays a
# 64-bit call.
# Actual: it becomes 66 48 67 e8, in which REX.W no longer overrides the operand-size prefix. AMD's
# CPUs then make a 16-bit call, and the program crashes.
# All four linkers have the bug. The relaxation of R_X86_64_GOTPCRELX in the x86-64 psABI is an
# optimization, which may not change what the call does.
# Usage: sh padded-call-relaxed.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
extern __thread int level;
int get(void) { return level; }
EOF
cat >runtime.c <<'EOF'
__thread int level;
static int answer = 42;
void *__tls_get_addr(void *index) { return &answer; }
EOF
cat >main.c <<'EOF'
int get(void);
int main(void) { return get() != 42; }
EOF

gcc -B. -fPIC -fno-plt -shared -Wl,-Bsymbolic lib.c runtime.c -o lib.so || exit 125
gcc -B. main.c ./lib.so -o app || exit 125
./app # The verdict goes by the bytes, so that it is the same on any CPU.
objcopy -O binary -j .text lib.so code || exit 125
actual=$(od -An -v -tx1 code | tr -d '\n' | grep -Ec '66 48 (67|40) e8')
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
