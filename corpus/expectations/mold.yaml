format: 1
linker: mold
faults:
  - reason: A weak definition is chosen over a COMMON symbol. The gABI asks for the reverse.
    versions: ">=1.10, <=2.40"
    cases:
      common/after-weak: &weak-wins
        - "resolution.common-beats-weak: main.o:.text+... level...(R_X86_64_PC32)"
        - "load.behaviour: app exited with 16"
      common/before-weak: *weak-wins

  - reason: Of several COMMON symbols with one name, the first gives the size and the alignment.
    versions: ">=1.10, <=2.40"
    cases:
      common/largest-comes-last:
        - "resolution.common-largest: COMMON buffer in main.o (256 bytes at 0x...) runs past its segment's end"
        - "table.symbols: app has a symbol buffer with size 4, not 256"
        - "load.behaviour: app exited with 1"
      common/strictest-alignment:
        - "resolution.common-alignment: COMMON page in loose.o is at 0x..., which is no multiple of 4096"
        - "load.behaviour: app exited with 1"

  - reason: >
      A weak reference that a library serves at link time is imported as a strong one, so the
      program no longer starts where the library lacks the name.
    versions: "1.10"
    cases:
      loader/weak-import-gone:
        - "import.weak-stays-weak: app: optional is imported strongly, though every reference to it is weak"
        - "load.behaviour: app was refused by the loader | stderr: ... undefined symbol: optional"
        - "load.behaviour: the moment `enter main` was not seen"
      loader/musl-binds-at-start:
        - "import.weak-stays-weak: libparts.so: __cxa_finalize is imported strongly, ..."
      loader/musl-init-order:
        - "import.weak-stays-weak: libbase.so: __cxa_finalize is imported strongly, ..."
      pages/musl-code-stays-shared:
        - "import.weak-stays-weak: libgreet.so: __cxa_finalize is imported strongly, ..."
