#!/bin/sh
# A script does not name .eh_frame_hdr, and a library is linked with --eh-frame-hdr.
# Expected: there is a PT_GNU_EH_FRAME, and the exception is caught. lld does so.
# Actual: there is none, and the program aborts.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int run() { try { throw 0; } catch (int status) { return status; } }' >lib.cc
echo 'int run(); int main() { return run(); }' >main.cc
cat >lib.ld <<'EOF'
SECTIONS {
  . = SIZEOF_HEADERS;
  .rela.dyn : { *(.rela.dyn .rela.got .rela.bss .rela.data*) }
  .rela.plt : { *(.rela.plt) }
  .text : { *(.text .text.*) }
  . = ALIGN(4096);
  .data : { *(.data .data.*) }
  .bss : { *(.bss) }
}
EOF

g++ -B. -fPIC -shared lib.cc -Wl,--eh-frame-hdr,-z,norelro -T lib.ld -o lib.so || exit 125
g++ -B. main.cc ./lib.so -o app || exit 125
./app || exit 1
