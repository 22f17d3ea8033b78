#!/bin/sh
# On Armv5TE, Arm code ends in a tail call to a Thumb function, which needs a veneer.
# Expected: the veneer changes state by an instruction that does so on Armv5. lld links it so.
# Actual: it ends in `add pc, ip, pc`, which changes state only from Armv7 on, and the call crashes.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int in_thumb(int n) { return n - 7; }' >thumb.c
echo 'int in_thumb(int); int in_arm(int n) { return in_thumb(n + 1); }' >arm.c
cat >start.c <<'EOF'
int in_arm(int);
void _exit(int);
void _start(void) { _exit(in_arm(6)); }
EOF
echo 'void _exit(int status) { if (status) __builtin_trap(); for (;;); }' >exit.c

command -v qemu-arm >/dev/null || exit 125
cc="arm-linux-gnueabihf-gcc -c -O2 -fno-pic -ffreestanding -march=armv5te -mfloat-abi=soft"
$cc -marm arm.c start.c exit.c && $cc -mthumb thumb.c || exit 125
./ld start.o arm.o thumb.o exit.o -o app || exit 125
timeout 2 qemu-arm -cpu arm926 ./app
[ $? = 124 ] || exit 1  # With no libc, a right program ends in an endless loop.
