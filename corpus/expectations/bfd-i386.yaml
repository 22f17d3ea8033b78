format: 1
linker: GNU ld
tried: ["2.40"]
faults:
  - reason: >
      A COMMON variable gives way to a smaller one that a library initialises, and the program
      writes past its end.
    versions: "2.40"
    arch: i386
    cases:
      common/smaller-in-library+initialised:
        - "resolution.object-beats-library: app: there is no room for the 16777216 zero bytes of COMMON slots in main.o"
        - "export.defined: app: slots is not exported"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      The linker dies of SIGSEGV on a GOT load of a hidden absolute symbol in a library.
    versions: "2.40"
    arch: i386
    cases:
      reach/absolute-symbol+got+shared+hidden:
        - "link.ends-cleanly: the linker died of SIGSEGV"
      reach/absolute-symbol+i386-relaxable+shared+hidden:
        - "link.ends-cleanly: the linker died of SIGSEGV"

  - reason: >
      A library whose only lazy relocations are TLS descriptors gets no DT_PLTGOT, and the loader
      crashes.
    versions: "2.40"
    arch: i386
    cases:
      reach/thread-local+i386-descriptor+shared+global:
        - "structure.dynamic: libuse.so: there is a lazy DT_JMPREL, but no DT_PLTGOT"
        - "load.behaviour: app died of SIGSEGV"
      reach/thread-local+i386-descriptor+shared+hidden:
        - "structure.dynamic: libuse.so: there is a lazy DT_JMPREL, but no DT_PLTGOT"
        - "load.behaviour: app died of SIGSEGV"
      reach/thread-local+i386-descriptor+shared+local:
        - "structure.dynamic: libuse.so: there is a lazy DT_JMPREL, but no DT_PLTGOT"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      CREL sections are passed over in silence, so no relocation of the object is applied.
    versions: "2.40"
    arch: i386
    cases:
      relocations/compact:
        - "relocation.value: main.o:.text+...(R_386_32) | also at ..."
        - "relocation.value: main.o:.text+...(R_386_PC32)"
        - "unwind.frames: no FDE describes main in main.o at 0x... | and 1 more like it"
        - "load.behaviour: app died of SIGSEGV"
