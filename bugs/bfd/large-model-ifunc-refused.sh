#!/bin/sh
# A PIE of the large code model calls a function that has target clones, and so is an IFUNC.
# Expected: the link succeeds. lld links it.
# Actual: "relocation ... against STT_GNU_IFUNC symbol `answer' isn't supported".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >answer.c <<'EOF'
__attribute__((target_clones("avx2", "default"))) int answer(void) { return 0; }
EOF
echo 'int answer(void); int main(void) { return answer(); }' >main.c

gcc -fPIE -mcmodel=large -c answer.c main.c || exit 125
gcc -B. -pie main.o answer.o -o app 2>errors && exit 0
grep "against STT_GNU_IFUNC" errors && exit 1
exit 125
